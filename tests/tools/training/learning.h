/* The gradients of one finished game, for the reading network, the critic and the playing network.
 *
 * The critic sees every card, and predicts each seat's gain in this sale and in all later ones. A
 * move is judged by how much better things then went than predicted, with each seat's points
 * weighed by what they do for the mover's chance of winning. Most of the noise in that is the luck
 * of which bid is taken, so the immediate gain of every choice is worked out from the true cards
 * (`foreseen`), and only the remainder is sampled. */

#define LAMBDA 0.6f /* How much of each prediction's target comes from beyond the next one. */
#define GAIN_UNIT 30

typedef struct {
    float features[SEATS][SEAT_FEATURES], codes[SEATS][64], mean[64], applied[SEATS][48];
    Row points, now, later;
} Forecast;

typedef struct {
    Forecast before, after_lot;
    Row weights[SEATS], end, outcome; /* `outcome` is the final scores, as judged after the sale. */
    Row advantage;                    /* Of all that happened from the start of the turn. */
} Sale;

static void true_points(const Table *t, float *points) {
    EACH(s, KINDS) points[s] = s < t->n ? worth(t->held[s], t->values) : 0;
}

static void appraise_as_played(const Table *t, int seat, float *prices) {
    Row doubts;
    t->styles[seat]->player == RELEASED ? old_appraise_all(t, seat, prices, doubts)
                                        : appraise_all(t, seat, prices, doubts);
}

static void forecast(const Table *t, const Reading *r, Forecast *f) {
    int n = t->n;
    const float *truth = t->values;
    float plan[48], out[HEAD];
    Row believed[SEATS],
        opinion = {0}; /* Each seat's prices; and for each colour, the others' mean. */
    opinion[n] = 10;
    EACH(s, n) {
        appraise_as_played(t, s, believed[s]);
        EACH(c, n) opinion[c] += (c != s) * believed[s][c] / (n - 1);
    }
    true_points(t, f->points);
    EACH(i, 64) f->mean[i] = 0;
    EACH(s, n) {
        const Style *style = t->styles[s];
        const float *held = t->held[s];
        float *next = f->features[s], card = truth[s], error = opinion[s] - card;
        float junk = 0, dear = 0, cheap = 0, wrong = 0, others = -held[s], peekers = 0;
        float required = hand_total(t, s, deck_of(t)->own_required) / 3;
        const float *prices = believed[s];
        EACH(c, n) {
            float some = fminf(held[c], MOST);
            junk += some * fmaxf(0, -truth[c]), wrong += fabsf(prices[c] - truth[c]);
            dear += some * fmaxf(0, opinion[c] - truth[c]),
                cheap += some * fmaxf(0, truth[c] - opinion[c]);
            others += t->held[c][s], peekers += t->peeked[c][s];
        }
        float time = t->left / (3.0f * n);
        PUT(card / 15), PUT(error / 15), PUT(fabsf(error) / 15), PUT(fabsf(error) * time / 8);
        PUT(r->doubt[s] / 12), PUT((t->face[s] - card) / 20), PUT((r->mean[s] - card) / 15);
        EACH(h, HABITS) PUT(style->habits[h]);
        PUT(r->habits[s][WARY]), PUT(style->player == RELEASED),
            PUT((style->player == SCRIPT) - (style->player == CHALLENGER));
        PUT(style->learns == NETWORKS), PUT(squashed(style->temperature, 5));
        PUT(2 * squashed(held[s] - 5, 5)), PUT(2 * squashed(held[n] - 5, 5));
        PUT(2 * squashed(others / (n - 1) - 5, 5)),
            PUT(2 * squashed(size_of(held) - 5 * (n + 1), 10));
        PUT(junk / 100), PUT(dear / 100), PUT(cheap / 100), PUT(wrong / (10 * n));
        PUT(size_of(t->peeked[s])), PUT(peekers), PUT(t->insurance[s] / 2);
        PUT(t->insurance[s] * lowest(t, truth) / 40), PUT(s == t->seller);
        PUT((float)wait_of(t, s) / n), PUT(sales_to_come(t, s) / 2.0f), PUT(required);
        PUT(required * error / 15), PUT(t->card >= 0), PUT(t->lot[s] / 2),
            PUT(t->lot[s] * error / 30);
        PUT(worth(t->lot, truth) / 40), PUT(worth(t->lot, prices) / 40),
            PUT(worth(t->lot, opinion) / 40);
        PUT(size_of(t->lot) / 5), PUT(is_sealed(t)), PUT(2 * time - 1), PUT(1.0f / (1 + t->left));
        PUT(n / 2.0f - 2), PUT(t->has_insurance), PUT(lowest(t, truth) / 15), PUT(bank_fee(t) / 3);
        PUT(squashed(f->points[s] - size_of(f->points) / n, 80) * 2);
        FORWARD(r->networks->critic_seat, f->features[s], f->codes[s]);
        rectify(f->codes[s], 64);
        EACH(i, 64) f->mean[i] += f->codes[s][i] / n;
    }
    FORWARD(r->networks->critic_table, f->mean, plan);
    EACH(s, KINDS) f->now[s] = f->later[s] = 0;
    EACH(s, n) {
        FORWARD(r->networks->critic_apply, f->codes[s], f->applied[s]);
        EACH(i, 48) f->applied[s][i] += plan[i];
        rectify(f->applied[s], 48);
        FORWARD(r->networks->critic_gain, f->applied[s], out);
        f->now[s] = GAIN_UNIT * out[0], f->later[s] = t->left ? GAIN_UNIT * out[1] : 0;
    }
}

/* What a point for each seat is worth to each seat: mostly to its chance of winning, and a little
 * to its margin, so that it plays on sensibly when the game is as good as decided. */
static void weigh_points(const Table *t, Sale *sale) {
    const Forecast *f = &sale->before;
    float spread = sqrtf(400 + 800.0f * t->left / t->n);
    Row wins;
    EACH(s, t->n) wins[s] = f->points[s] + f->now[s] + f->later[s];
    softmax(wins, t->n, spread, wins);
    memset(sale->weights, 0, sizeof sale->weights);
    EACH(i, t->n)
        EACH(j, t->n)
            sale->weights[i][j] =
                220 * wins[i] * ((i == j) - wins[j]) / spread + 0.3f * ((i == j) - 1.0f / t->n);
}

/* The true gain of each bid, with a rough model of the seller. This must not depend on the bid that
 * was made, so it uses the seller's prices from before the bids, and no bid that answered it. */
static void foresee_bid(const Table *t, Thought *th, const Sale *sale, const float *prices,
                        int sees_all) {
    int me = th->seat, seller = t->seller, count = padded(t);
    const float *weights = sale->weights[me];
    float appeals[SEATS + 1], gains[SEATS + 1], lead[BUNDLES], cost[BUNDLES], otherwise = 0, best;
    float lot = worth(t->lot, t->values), blur = sees_all ? 5 : 10;
    Row bank;
    bank_sale(t, bank);
    EACH(s, t->n) {
        int is_unseen = s != me && s != seller && !sees_all && !t->has_bid[s];
        appeals[s] = s != me && t->has_bid[s] ? worth(t->bids[s], prices)
                     : is_unseen              ? 0.7f * worth(t->lot, prices) + 10
                                              : ILLEGAL;
        gains[s] =
            t->has_bid[s] * (weights[s] - weights[seller]) * (lot - worth(t->bids[s], t->values));
    }
    appeals[t->n] = can_pay_bank(t) ? worth(bank, prices) : -300;
    gains[t->n] = weights[seller] * (worth(bank, t->values) - lot);
    best = ILLEGAL;
    EACH(s, t->n + 1) best = fmaxf(best, appeals[s]);
    softmax(appeals, t->n + 1, blur, appeals);
    EACH(s, t->n + 1) otherwise += appeals[s] * gains[s];
    EACH(b, count) lead[b] = -best, cost[b] = 0;
    add_worths(t, prices, 1, lead);
    add_worths(t, t->values, 1, cost);
    float aimless = t->styles[seller]->habits[AIMLESS], stake = weights[me] - weights[seller];
    EACH(b, count) {
        float chance = aimless / t->n + (1 - aimless) * logistic(lead[b] / blur);
        th->foreseen[b] = chance * stake * (lot - cost[b]) + (1 - chance) * otherwise;
    }
    th->baseline = 0;
    if (sees_all) return;
    th->baseline = worth(weights, sale->after_lot.now);
    EACH(b, count) th->baseline -= th->chances[b] * th->foreseen[b];
}

static void foresee_choice(const Table *t, Thought *th, const Sale *sale) {
    int me = th->seat;
    const float *weights = sale->weights[me];
    th->baseline = 0;
    if (th->decision == LOT) return;
    EACH(i, th->count) th->foreseen[i] = 0;
    if (th->decision == OPTION)
        th->foreseen[1] = th->baseline = weights[me] * worth(t->at_stake, t->values),
        th->baseline *= -th->chances[1];
    if (th->decision == CLAIM) add_worths(t, t->values, -weights[me], th->foreseen);
    if (th->decision == CLOSE)
        EACH(s, t->n + 1) {
            float gain = worth(th->closes[s], t->values) - worth(t->lot, t->values);
            th->foreseen[s] = (weights[me] - (s < t->n ? weights[s] : 0)) * gain;
        }
}

static void learn_forecast(const Networks *networks, Networks *slope, int n, const Forecast *f,
                           const Sale *sale) {
    float dplan[48] = {0}, dmean[64] = {0}, dcodes[SEATS][64] = {0};
    EACH(s, n) {
        float dout[HEAD] = {0}, dapplied[48] = {0};
        dout[0] = (sale->end[s] - f->points[s] - f->now[s]) / GAIN_UNIT;
        dout[1] = (sale->outcome[s] - sale->end[s] - f->later[s]) / GAIN_UNIT;
        BACKWARD(networks->critic_gain, slope->critic_gain, f->applied[s], dout, dapplied);
        BACKWARD(networks->critic_apply, slope->critic_apply, f->codes[s], dapplied, dcodes[s]);
        EACH(i, 48) dplan[i] += dapplied[i];
    }
    BACKWARD(networks->critic_table, slope->critic_table, f->mean, dplan, dmean);
    EACH(s, n) {
        EACH(i, 64) dcodes[s][i] += f->codes[s][i] > 0 ? dmean[i] / n : 0;
        BACKWARD(networks->critic_seat, slope->critic_seat, f->features[s], dcodes[s], 0);
    }
}

static void learn_forecasts(const Networks *networks, Networks *slope, int n, Sale *sales) {
    Row outcome;
    memcpy(outcome, sales[3 * n - 1].end, sizeof outcome);
    for (Sale *sale = sales + 3 * n - 1; sale >= sales; sale--) {
        memcpy(sale->outcome, outcome, sizeof outcome);
        learn_forecast(networks, slope, n, &sale->before, sale);
        learn_forecast(networks, slope, n, &sale->after_lot, sale);
        EACH(s, KINDS) {
            const Forecast *first = &sale->before, *second = &sale->after_lot;
            float before = first->points[s] + first->now[s] + first->later[s];
            float after = second->points[s] + second->now[s] + second->later[s];
            sale->advantage[s] = after + LAMBDA * (outcome[s] - after) - before;
            outcome[s] = before + LAMBDA * sale->advantage[s];
        }
    }
}

/* Each reading network gives two sets of odds, and the second is always for the true card. So is
 * the first, but in the notebook's network, where it copies the reading of release 1.1: to see what
 * a player's choice says of its card, one has to know the prices that it is likely to go by. */
static void learn_reading(const Table *t, const Reading *r, Reader *slope) {
    float dmemories[SEATS][MEMORY] = {0};
    for (const Deed *deed = r->deeds + r->deed_count - 1; deed >= r->deeds; deed--) {
        const Style *style = t->styles[deed->subject];
        int card = (int)(t->values[deed->subject] + 30) / 5;
        float dout[32] = {0}, dboth[2 * MEMORY], dhidden[WIDE] = {0}, dinput[CLUES + MEMORY] = {0};
        float bold_weight =
            style->shaping && r == &t->readings[NOTEBOOK] ? 0 : style->notebook_weight;
        float *dmemory = dmemories[deed->subject];
        EACH(v, VALUES) {
            if (r != &t->readings[NOTEBOOK])
                dout[v] = style->guarded_weight * ((v == card) - deed->odds[0][v]);
            else if (deed->released_odds[VALUES / 2])
                dout[v] = 4 * (deed->released_odds[v] - deed->odds[0][v]);
            dout[VALUES + v] = bold_weight * ((v == card) - deed->odds[1][v]);
        }
        EACH(h, HABITS) dout[2 * VALUES + h] = 0.5f * (style->habits[h] - deed->habits[h]);
        READ_BACKWARD(r, slope, conclude, deed->memory, dout, dmemory);
        EACH(i, MEMORY) {
            float gate = deed->gate[i], news = deed->news[i];
            dboth[i] = dmemory[i] * (news - deed->input[CLUES + i]) * 2 * gate * (1 - gate);
            dboth[MEMORY + i] = dmemory[i] * gate * (1 - news * news);
        }
        READ_BACKWARD(r, slope, remember, deed->hidden, dboth, dhidden);
        READ_BACKWARD(r, slope, notice, deed->input, dhidden, dinput);
        EACH(i, MEMORY) dmemory[i] = dmemory[i] * (1 - deed->gate[i]) + dinput[CLUES + i];
    }
}

/* The gradient of the mover's utility, with a bonus for mixing its play, for each choice's score.
 */
static void score_slopes(const Thought *th, const Sale *sale, float *restrict slopes) {
    const float *weights = sale->weights[th->seat];
    float surprise = worth(weights, sale->advantage), mean = 0, own = weights[th->seat];
    int is_foreseen = th->decision != LOT;
    if (th->decision != LOT && th->decision != OPTION)
        surprise = worth(weights, sale->outcome) - worth(weights, th->points) -
                   worth(weights, sale->after_lot.later);
    if (is_foreseen) surprise -= th->foreseen[th->chosen] + th->baseline;
    /* The bonus is the temperature times the entropy, and its gradient is that of minus the score.
     */
    EACH(i, th->count) slopes[i] = -own * fmaxf(th->scores[i], -1e4f);
    if (is_foreseen)
        EACH(i, th->count) slopes[i] += th->foreseen[i];
    EACH(i, th->count) mean += th->chances[i] * slopes[i];
    EACH(i, th->count) slopes[i] = th->chances[i] * (slopes[i] - mean - surprise) / 10;
    slopes[th->chosen] += surprise / 10;
}

static void bundle_slopes(const Table *t, const Thought *th, const float *slopes,
                          float dout[][HEAD], OfferRule *rule) {
    int n = t->n, count = padded(t);
    float lead[BUNDLES], profit[BUNDLES], *table = dout[n + 1];
    EACH(c, n + 1)
        EACH(j, MOST) {
            float step = 0;
            EACH(b, count) step += deck_of(t)->items[c][b] > j ? slopes[b] : 0;
            dout[c][j] = 2 * step;
            rule->size += step, rule->own[j] += step * (c == th->seat),
                rule->gold += step * (c == n);
            rule->sellers += step * (c == th->seller && th->decision == BID);
        }
    EACH(k, SCENARIOS) {
        float threshold = 0, gain = 0, sharpness = 0;
        try_scenario(t, &th->scenarios[k], lead, profit);
        EACH(b, count) {
            float chance = logistic(th->sharpness * lead[b]);
            float dlead = slopes[b] * profit[b] * chance * (1 - chance) * th->sharpness / SCENARIOS;
            sharpness += dlead * lead[b];
            threshold -= lead[b] = dlead, gain += profit[b] = slopes[b] * chance / SCENARIOS;
        }
        table[k] = 10 * threshold, table[3 + k] = 10 * gain;
        table[6] += fabsf(th->out[n + 1][6]) < 6 ? sharpness / 2 : 0;
        EACH(c, n + 1) {
            const float *items = deck_of(t)->items[c];
            float appeal = 0, cost = 0;
            EACH(b, count) appeal += lead[b] * items[b], cost -= profit[b] * items[b];
            dout[c][5 + k] = 3 * appeal, dout[c][8 + k] = 3 * cost;
        }
    }
}

static void lot_slopes(const Table *t, const Thought *th, float *slopes, float dout[][HEAD],
                       OfferRule *rule) {
    const Deck *deck = deck_of(t);
    int count = padded(t);
    float bundles[BUNDLES], *extras = slopes + 3 * count, *table = dout[t->n + 1];
    EACH(i, LANES) slopes[th->best_lot] += extras[i];
    EACH(s, t->n) dout[s][11] = 10 * extras[s];
    EACH(b, count) bundles[b] = 0;
    EACH(slot, 3)
        if (th->cards[slot] >= 0) {
            int card = th->cards[slot];
            float required = deck->own_required[card], total = 0, extra = 0,
                  *lots = slopes + slot * count;
            EACH(b, count)
                bundles[b] += lots[b], total += lots[b],
                    extra += deck->items[th->seat][b] > required ? lots[b] : 0;
            table[7] += 3 * total * required, table[8] += 3 * total * deck->own_forbidden[card];
            table[9] += 3 * total * deck->sealed[card], table[10] += 3 * total * (required > 0);
            table[11] += 3 * extra, rule->sellers += total * required;
        }
    bundle_slopes(t, th, bundles, dout, rule);
}

static void learn_judgement(const Networks *networks, Networks *slope, int kinds, const Thought *th,
                            float dout[][HEAD]) {
    float dcodes[SEATS + 1][CODE] = {0}, dplan[PLAN] = {0}, dtrunk[TRUNK] = {0};
    float dsummary[3 * CODE + TABLE_FEATURES] = {0};
    EACH(c, kinds) {
        float dapplied[PLAN] = {0};
        BACKWARD(HEAD_OF(networks, th->decision, colour), HEAD_OF(slope, th->decision, colour),
                 th->applied[c], dout[c], dapplied);
        BACKWARD(networks->apply, slope->apply, th->codes[c], dapplied, dcodes[c]);
        EACH(i, PLAN) dplan[i] += dapplied[i];
    }
    BACKWARD(HEAD_OF(networks, th->decision, table), HEAD_OF(slope, th->decision, table), th->trunk,
             dout[kinds], dtrunk);
    BACKWARD(networks->plan, slope->plan, th->trunk, dplan, dtrunk);
    BACKWARD(networks->table, slope->table, th->summary, dtrunk, dsummary);
    EACH(i, CODE)
        dcodes[th->seat][i] += dsummary[CODE + i], dcodes[th->seller][i] += dsummary[2 * CODE + i];
    EACH(c, kinds) {
        EACH(i, CODE) dcodes[c][i] += th->codes[c][i] > 0 ? dsummary[i] / kinds : 0;
        BACKWARD(networks->colour, slope->colour, th->colours[c], dcodes[c], 0);
    }
}

/* Add one decision's gradient to that of the networks, or else to that of the seat's fixed rules.
 */
static void learn_move(Table *t, const Thought *th, const Sale *sale, Networks *slope,
                       Style *style_slope) {
    int n = t->n;
    float slopes[CHOICES], dout[SEATS + 2][HEAD] = {0}, kept = 0;
    Rule *rule = &style_slope->rules[th->round][t->values[th->seat] > 0];
    score_slopes(th, sale, slopes);
    /* To save time, a small gradient is worked through only now and then, and scaled up to match.
     */
    EACH(i, th->count) kept += fabsf(slopes[i]) / 2;
    if (uniform(&t->random) >= kept) return;
    if (kept < 1)
        EACH(i, th->count) slopes[i] /= kept;
    switch (th->decision) {
    case LOT: lot_slopes(t, th, slopes, dout, &rule->lot); break;
    case BID: bundle_slopes(t, th, slopes, dout, &rule->bid); break;
    case CLOSE:
        EACH(s, n + 1)
            EACH(c, n + 1) dout[c][0] += 3 * slopes[s] * th->closes[s][c];
        EACH(s, n + 1) dout[s][1] = 6 * slopes[s];
        rule->own_in_close += dout[th->seat][0] / 3, rule->bank += slopes[n];
        break;
    case OPTION:
        EACH(c, n + 1) dout[c][2] = 3 * slopes[1] * th->at_stake[c];
        dout[n + 1][0] = 3 * slopes[1];
        break;
    case CLAIM: dout[n + 1][1] = 3 * slopes[th->count - 1] * th->at_stake[0];
    }
    if (t->styles[th->seat]->learns == NETWORKS)
        learn_judgement(reading_of(t, th->seat)->networks, slope, n + 1, th, dout);
}
