/* The compiled copy of carats/strategies/reading.py and evaluation.py, which explain the numbers.
 * test_training.py checks that both give each move the same score. */

enum { SCENARIOS = 3, CHOICES = 3 * BUNDLES + LANES };
enum Kind { A_LOT, A_BID, A_CLOSE, A_CHOICE };

/* ---- Reading ---- */

static void remember(const Table *t, Reading *r, int subject, const float *clues) {
    Deed spare, *deed = r->deeds ? &r->deeds[r->deed_count++] : &spare;
    float *memory = r->memory[subject], both[2 * MEMORY], out[32], doubt;
    deed->subject = subject;
    memset(deed->released_odds, 0, sizeof deed->released_odds);
    memcpy(deed->input, clues, CLUES * sizeof(float));
    memcpy(deed->input + CLUES, memory, MEMORY * sizeof(float));
    READ_FORWARD(r, notice, deed->input, deed->hidden);
    rectify(deed->hidden, r->is_wide ? WIDE : NARROW);
    READ_FORWARD(r, remember, deed->hidden, both);
    EACH(i, MEMORY) deed->gate[i] = logistic(2 * both[i] - 1);
    EACH(i, MEMORY) deed->news[i] = 2 * logistic(2 * both[MEMORY + i]) - 1;
    EACH(i, MEMORY) deed->memory[i] = memory[i] += deed->gate[i] * (deed->news[i] - memory[i]);
    READ_FORWARD(r, conclude, memory, out);
    EACH(head, 2) softmax(out + head * VALUES, VALUES, 1, deed->odds[head]);
    EACH(h, HABITS) r->habits[subject][h] = deed->habits[h] = out[2 * VALUES + h];
    memcpy(r->odds[subject], deed->odds, sizeof deed->odds);
    mean_and_doubt(deed->odds[0], &r->mean[subject], &r->doubt[subject]);
    mean_and_doubt(deed->odds[1], &r->bold[subject], &doubt);
}

static void offer_clues(const Table *t, const float *opinion, int seat, int c, const float *items,
                        float *next) {
    int n = t->n, seller = t->seller, bidding = seat != seller, own_lot = !bidding && c == seat;
    const float *held = t->held[seat], *lot = t->lot;
    float given = items[c], size = size_of(items), colours = 0, cheapest = 10;
    float required = own_lot ? fminf(deck_of(t)->own_required[t->card], given) : 0;
    float rest = worth_without(items, opinion, c);
    EACH(k, n + 1) colours += items[k] > 0;
    EACH(k, n)
        if (k != c && held[k]) cheapest = fminf(cheapest, opinion[k]);
    EACH(k, MOST) PUT(given > k);
    PUT(required / 2), PUT(given > required), PUT(own_lot * deck_of(t)->own_forbidden[t->card]);
    PUT(fminf(held[c], MOST) / 5), PUT(given == held[c]), PUT(held[c] == 0);
    PUT(size / 5), PUT(size == 1), PUT(size == MOST), PUT(colours / 3);
    PUT(items[n] / 2), PUT(items[n] > 0), PUT(held[n] > 0);
    PUT(rest / 40), PUT(worth_without(items, t->face, c) / 40), PUT(is_sealed(t));
    PUT(cheapest / 15);
    if (!bidding) return;
    PUT(items[seller] / 3), PUT(items[seller] * opinion[seller] / 40);
    PUT(lot[c] / 3), PUT(lot[c] > 0), PUT(lot[c] * items[n] / 4), PUT(lot[c] * rest / 80);
    PUT(lot[seller] / 3), PUT(worth_without(lot, opinion, c) / 40);
    PUT(worth_without(lot, t->face, c) / 40);
    PUT(is_sealed(t) || !t->bid_count ? 0 : squashed(best_bid(t, opinion), 30));
}

static void choice_clues(const Table *t, const float *opinion, int c, const float *taken,
                         Row *choices, int count, int is_bank, float *next) {
    static const float tried[3][8] = {
        {-25, -10, 0, 10, 25}, {-30, -20, -10, 0, 10, 20, 30}, {-15, 0, 15}};
    Row gold_only = {0};
    const float *prices[3] = {gold_only, opinion, t->face};
    float most = -99, least = 99;
    gold_only[t->n] = 10;
    EACH(i, count) most = fmaxf(most, choices[i][c]), least = fminf(least, choices[i][c]);
    PUT(is_bank), PUT(taken[c] / 3), PUT(most / 3), PUT(least / 3), PUT(size_of(taken) / 5);
    EACH(p, 3) {
        float regrets[8] = {0}, own = worth_without(taken, prices[p], c);
        EACH(i, count) {
            float rest = worth_without(choices[i], prices[p], c) - own;
            EACH(v, 8)
                regrets[v] = fmaxf(regrets[v], (choices[i][c] - taken[c]) * tried[p][v] + rest);
        }
        EACH(v, p == 0 ? 5 : p == 1 ? 7 : 3) PUT(2 * squashed(regrets[v], 15));
    }
}

/* Read one deed for what it shows of each card that its seat has seen. The challenger goes before
 * the expert, since it borrows the opinions of the bot that it studies. */
static void read_deed(Table *t, enum Kind kind, int seat, const float *items, Row *choices,
                      int count, int is_bank) {
    for (Reading *r = t->readings + READINGS - 1; r >= t->readings; r--) {
        Row opinion;
        if (!r->reader) continue;
        memcpy(opinion, r->opinion, sizeof opinion);
        EACH(c, t->n)
            if (knows(t, seat, c)) {
                float clues[CLUES] = {0}, *next = clues;
                EACH(round, 3) PUT(t->round == round);
                EACH(k, 4) PUT((int)kind == k);
                PUT(t->n / 2.0f - 2), PUT(t->left / (3.0f * t->n)), PUT(c != seat);
                PUT(opinion[c] / 15), PUT(t->face[c] / 20), PUT(squashed(t->held[seat][c] - 5, 5));
                PUT(size_of(t->peeked[seat])), PUT(t->insurance[seat] / 2);
                if (choices) choice_clues(t, opinion, c, items, choices, count, is_bank, next + 32);
                else offer_clues(t, opinion, seat, c, items, next);
                remember(t, r, c, clues);
            }
    }
}

/* ---- Scoring ---- */

typedef struct {
    Row appeal, cost;
    float threshold, gain;
} Scenario;

/* One decision, with all that learning needs to work back from it. */
typedef struct {
    enum Decision decision;
    int seat, sale, count, chosen, best_lot, cards[3];
    Row values, doubts, closes[SEATS + 1], at_stake;
    float colours[SEATS + 1][COLOUR_FEATURES], codes[SEATS + 1][CODE], applied[SEATS + 1][PLAN];
    float summary[3 * CODE + TABLE_FEATURES], trunk[TRUNK], out[SEATS + 2][HEAD];
    Scenario scenarios[SCENARIOS];
    float sharpness, temperature, baseline;
    int seller, round;
    Row points; /* The true scores at the time. */
    float scores[CHOICES], chances[CHOICES], foreseen[BUNDLES + 1];
} Thought;

static const Reading *reading_of(const Table *t, int seat) {
    return &t->readings[t->styles[seat]->player == CHALLENGER];
}

static void appraise_all(const Table *t, int seat, float *values, float *doubts) {
    const Reading *r = reading_of(t, seat);
    EACH(c, KINDS) values[c] = 10 * (c == t->n), doubts[c] = 0;
    /* A shaper reads the others as sharply as it can, so that the expert pays for what it shows. */
    int is_sharp = t->styles[seat]->shaping && t->readings[NOTEBOOK].reader;
    if (is_sharp) r = &t->readings[NOTEBOOK];
    EACH(c, t->n) appraise(t, seat, c, r->odds[c][is_sharp], t->said[c], values + c, doubts + c);
}

/* What a card that is kept for later is taken to save, for each gem that it covers. */
static float kept_value(const Table *t, const float *values) {
    return 0.5f * fmaxf(0, -lowest(t, values)) * fminf(1, (float)t->left / t->n);
}

static int unseen_rivals(const Table *t, int me) {
    int count = 0;
    EACH(s, t->n) count += s != me && s != t->seller && !t->has_bid[s];
    return count;
}

static void describe(const Table *t, Thought *th) {
    int n = t->n, me = th->seat, seller = t->seller;
    const Reading *r = reading_of(t, me);
    const float *values = th->values, *opinion = r->opinion;
    float own = worth(t->held[me], values), best_lead = -2, highest = -30, *next;
    Row bank;
    memset(th->colours, 0, sizeof th->colours);
    EACH(c, n + 1) {
        float held = t->held[me][c], offered = 0, others = -held;
        EACH(s, n) offered += t->bids[s][c], others += t->held[s][c];
        next = th->colours[c];
        PUT(c == me), PUT(c == seller), PUT(c == n), PUT(values[c] / 12), PUT(th->doubts[c] / 12);
        PUT(opinion[c] / 12), PUT(t->face[c] / 15), PUT(fminf(held, MOST) / 3 - 1);
        PUT(2 * squashed(held - 5, 5)), PUT(held == 0), PUT(t->lot[c] / 2);
        PUT(t->lot[c] * values[c] / 40), PUT(squashed(t->held[seller][c] - 5, 5));
        PUT(offered / 4), PUT(2 * squashed(others / (n - 1) - 5, 5));
        if (c == n) break;
        const float *theirs = t->held[c], *bid = t->bids[c];
        float lead = 2 * squashed(worth(theirs, values) - own, 100);
        if (c != me) best_lead = fmaxf(best_lead, lead);
        highest = fmaxf(highest, values[c]);
        PUT(r->bold[c] / 12), PUT(r->doubt[c] / 12);
        EACH(h, HABITS) PUT(r->habits[c][h]);
        EACH(i, 4) PUT(squashed(t->said[c][i], 1));
        PUT(2 * squashed(theirs[c] - 5, 5)), PUT(2 * squashed(theirs[n] - 5, 5));
        PUT(2 * squashed(theirs[me] - 5, 5)), PUT(2 * squashed(theirs[seller] - 5, 5));
        PUT(t->peeked[c][me]), PUT(t->peeked[seller][c]), PUT((float)wait_of(t, c) / n);
        PUT(sales_to_come(t, c) / 2.0f), PUT(t->insurance[c] / 2), PUT(lead), PUT(t->has_bid[c]);
        PUT(worth(bid, values) / 40), PUT(worth_without(bid, opinion, seller) / 40);
        PUT(bid[seller] / 2), PUT(bid[c] / 2), PUT(bid[n] / 2);
    }
    bank_sale(t, bank);
    next = th->summary + 3 * CODE;
    EACH(d, 5) PUT((int)th->decision == d);
    EACH(round, 3) PUT(t->round == round);
    PUT(t->left / (1.5f * n) - 1), PUT(1.0f / (1 + t->left)), PUT(n / 2.0f - 2);
    PUT(fminf(peek_fee(t), 6) / 2 - 1.5f), PUT(fminf(bank_fee(t), 6) / 2 - 1.5f);
    PUT(is_sealed(t)), PUT(t->has_insurance), PUT(t->insured), PUT(t->insurance[me] / 2);
    PUT(fminf(hand_total(t, me, deck_of(t)->own_required), 8) / 3);
    PUT(hand_total(t, me, deck_of(t)->own_forbidden)), PUT(best_lead);
    PUT((float)wait_of(t, me) / n), PUT(unseen_rivals(t, me) / 2.0f), PUT(size_of(t->lot) / 5);
    PUT(worth(t->lot, values) / 40), PUT(worth(t->lot, opinion) / 40);
    PUT(worth(t->lot, t->face) / 40), PUT(can_pay_bank(t)), PUT(squashed(worth(bank, opinion), 40));
    PUT(squashed(best_bid(t, opinion), 30)), PUT(squashed(best_bid(t, values), 30));
    PUT(insured_gain(t, me, t->lot, values, 0) / 30), PUT(lowest(t, values) / 15);
    PUT(highest / 15), PUT(values[me] / 15);
}

#define HEAD_OF(networks, decision, part)                                                          \
    (*((decision) == LOT   ? &(networks)->lot_##part                                               \
       : (decision) == BID ? &(networks)->bid_##part                                               \
                           : &(networks)->choice_##part))

/* Fill `out` with a row for each colour, one for gold, and one for the table. */
static void judge(const Table *t, Thought *th) {
    const Networks *networks = reading_of(t, th->seat)->networks;
    int kinds = t->n + 1;
    float plan[PLAN];
    describe(t, th);
    EACH(i, CODE) th->summary[i] = 0;
    EACH(c, kinds) {
        FORWARD(networks->colour, th->colours[c], th->codes[c]);
        rectify(th->codes[c], CODE);
        EACH(i, CODE) th->summary[i] += th->codes[c][i] / kinds;
    }
    memcpy(th->summary + CODE, th->codes[th->seat], sizeof th->codes[0]);
    memcpy(th->summary + 2 * CODE, th->codes[t->seller], sizeof th->codes[0]);
    FORWARD(networks->table, th->summary, th->trunk);
    rectify(th->trunk, TRUNK);
    FORWARD(networks->plan, th->trunk, plan);
    FORWARD(HEAD_OF(networks, th->decision, table), th->trunk, th->out[kinds]);
    EACH(c, kinds) {
        FORWARD(networks->apply, th->codes[c], th->applied[c]);
        EACH(i, PLAN) th->applied[c][i] += plan[i];
        rectify(th->applied[c], PLAN);
        FORWARD(HEAD_OF(networks, th->decision, colour), th->applied[c], th->out[c]);
    }
}

static void foresee_bids(const Table *t, Thought *th) {
    int n = t->n, me = th->seat, seller = t->seller;
    const Reading *r = reading_of(t, me);
    const float *habits = r->habits[seller];
    Row bank;
    bank_sale(t, bank);
    EACH(k, SCENARIOS) {
        Scenario *s = &th->scenarios[k];
        memcpy(s->cost, th->values, sizeof s->cost);
        memcpy(s->appeal, th->values, sizeof s->appeal);
        EACH(c, n)
            if (!t->peeked[seller][c])
                s->appeal[c] = habits[WARY] * r->opinion[c] + habits[TRUSTING] * t->face[c];
        float card = th->values[seller] + (k - 1) * 1.2f * th->doubts[seller];
        s->appeal[seller] = s->cost[seller] = card;
        s->threshold = can_pay_bank(t) ? worth(bank, s->appeal) : -100;
        EACH(rival, n)
            if (rival != me && rival != seller) {
                float guess = 0.7f * r->habits[rival][COMPETITIVE] * worth(t->lot, s->appeal) +
                              fmaxf(card, 0) / 2;
                s->threshold = fmaxf(s->threshold,
                                     t->has_bid[rival] ? worth(t->bids[rival], s->appeal) : guess);
            }
        s->gain = worth(t->lot, s->cost) +
                  insured_gain(t, me, t->lot, s->cost, kept_value(t, th->values));
    }
    th->sharpness = unseen_rivals(t, me) ? 1 / 10.0f : 1 / 5.0f;
}

static void foresee_lots(const Table *t, Thought *th) {
    memset(th->scenarios, 0, sizeof th->scenarios);
    EACH(k, SCENARIOS) {
        memcpy(th->scenarios[k].appeal, reading_of(t, th->seat)->opinion, sizeof(Row));
        th->scenarios[k].threshold = 20 * (k - 1);
    }
    th->sharpness = 1 / 10.0f;
}

INLINE void try_scenario(const Table *t, const Scenario *s, float *lead, float *profit) {
    int count = padded(t);
    EACH(b, count) lead[b] = -s->threshold, profit[b] = s->gain;
    add_worths(t, s->appeal, 1, lead);
    add_worths(t, s->cost, -1, profit);
}

static const Rule *rule_of(const Table *t, const Thought *th) {
    return &t->styles[th->seat]->rules[th->round][t->values[th->seat] > 0];
}

/* The points of each bundle as a lot or a bid, with the network's outputs or else a script's. */
static void score_bundles(Table *t, Thought *th, float *restrict scores) {
    int n = t->n, me = th->seat, count = padded(t), bidding = th->decision == BID;
    const Style *style = t->styles[me];
    const OfferRule *rule = bidding ? &rule_of(t, th)->bid : &rule_of(t, th)->lot;
    float steps[KINDS][MOST], lead[BUNDLES], profit[BUNDLES], *table = th->out[n + 1];
    float urge = style->bluff[t->round] * squashed(t->values[me], 5),
          share = bidding ? 0.05f : 0.4f;
    int uses_scenarios = 1;
    if (style->player == SCRIPT) {
        th->values[me] *= uniform(&t->random) < style->moody ? -1 : style->sincerity[t->round];
        uses_scenarios = bidding && style->bidding == 1;
        share = uses_scenarios ? 0.1f : bidding && style->bidding == 2 ? 0 : 1;
    }
    EACH(c, n + 1)
        EACH(j, MOST) steps[c][j] = 2 * th->out[c][j] - share * th->values[c] + rule->size;
    EACH(j, MOST) {
        steps[me][j] += rule->own[j] + (j ? urge / 3 : urge);
        steps[n][j] += rule->gold, steps[t->seller][j] += bidding * rule->sellers;
    }
    EACH(b, count) scores[b] = 0;
    add_steps(t, steps, scores);
    if (!share) {
        EACH(b, count) profit[b] = worth(t->lot, th->values);
        add_worths(t, th->values, -1, profit);
        EACH(b, count) {
            float appeal = deck_of(t)->items[t->seller][b] * th->values[t->seller];
            scores[b] += profit[b] *
                         clamped(0.3f + (appeal + 10 * deck_of(t)->items[n][b]) / 60, 0.05f, 0.9f);
        }
    }
    if (!uses_scenarios) return;
    bidding ? foresee_bids(t, th) : foresee_lots(t, th);
    float sharpness = th->sharpness *= expf(clamped(table[6] / 2, -3, 3));
    EACH(k, SCENARIOS) {
        Scenario *s = &th->scenarios[k];
        EACH(c, n + 1) s->appeal[c] += 3 * th->out[c][5 + k], s->cost[c] += 3 * th->out[c][8 + k];
        s->threshold += 10 * table[k], s->gain += 10 * table[3 + k];
        try_scenario(t, s, lead, profit);
        EACH(b, count) scores[b] += logistic(sharpness * lead[b]) * profit[b] / SCENARIOS;
    }
}

static void score_lots(Table *t, Thought *th) {
    int n = t->n, me = th->seat, count = padded(t);
    const Deck *deck = deck_of(t);
    float bundles[BUNDLES], *table = th->out[n + 1], *extras = th->scores + 3 * count;
    Row others;
    EACH(c, KINDS) others[c] = (c != me) * th->values[c];
    th->count = allow_lots(t, th->scores);
    score_bundles(t, th, bundles);
    EACH(slot, 3) {
        int card = th->cards[slot] = t->hands[me][slot];
        if (card < 0) continue;
        float required = deck->own_required[card];
        float terms = 3 * (table[7] * required + table[8] * deck->own_forbidden[card] +
                           table[9] * deck->sealed[card] + table[10] * (required > 0)) +
                      rule_of(t, th)->lot.sellers * required;
        EACH(b, count) {
            float extra = deck->items[me][b] > required ? 3 * table[11] : 0;
            th->scores[slot * count + b] += bundles[b] + terms + extra;
        }
    }
    th->best_lot = 0;
    EACH(i, 3 * count)
        if (th->scores[i] > th->scores[th->best_lot]) th->best_lot = i;
    float best = th->scores[th->best_lot];
    EACH(s, n)
        extras[s] +=
            best + 10 * th->out[s][11] - 10 * peek_fee(t) + fminf(t->left, 8) * th->doubts[s] / 6;
    EACH(i, 3) extras[SEATS + i] += best + (i + 1) * (0.9f * kept_value(t, others) - 10);
}

static void score_closes(const Table *t, Thought *th) {
    int n = t->n, me = th->seat;
    Row prices = {0};
    th->count = allow_closes(t, th->scores);
    memcpy(th->closes, t->bids, n * sizeof(Row));
    bank_sale(t, th->closes[n]);
    EACH(c, n + 1) prices[c] = th->values[c] + 3 * th->out[c][0];
    prices[me] += rule_of(t, th)->own_in_close;
    EACH(s, n + 1) th->scores[s] += worth(th->closes[s], prices) + 6 * th->out[s][1];
    EACH(s, n)
        th->scores[s] += insured_gain(t, me, t->bids[s], th->values, kept_value(t, th->values));
    th->scores[n] += rule_of(t, th)->bank;
}

/* Score every choice of the decision in points, for any player but the released one. */
static void score(Table *t, Thought *th) {
    int n = t->n, me = th->seat, count = padded(t);
    const Style *style = t->styles[me];
    float bundles[BUNDLES], *table = th->out[n + 1];
    appraise_all(t, me, th->values, th->doubts);
    if (style->player == SCRIPT) memset(th->out, 0, sizeof th->out);
    else judge(t, th);
    th->temperature = style->temperature;
    if (style->player == SCRIPT && th->decision != LOT && th->decision != BID)
        th->temperature = style->close_temperature;
    switch (th->decision) {
    case LOT: score_lots(t, th); break;
    case CLOSE: score_closes(t, th); break;
    case BID:
        th->count = count;
        allow_bids(t, me, th->scores);
        score_bundles(t, th, bundles);
        EACH(b, count) th->scores[b] += bundles[b];
        break;
    case OPTION:
        th->count = 2, th->scores[0] = 0;
        th->scores[1] = (int)style->abstains & NO_OPTIONS
                            ? ILLEGAL
                            : worth(t->at_stake, th->values) + 3 * table[0];
        EACH(c, n + 1) th->scores[1] += 3 * th->out[c][2] * t->at_stake[c];
        break;
    case CLAIM:
        th->count = allow_claims(t, me, th->scores);
        add_worths(t, th->values, -1, th->scores);
        th->scores[count] = t->insurance[me] * (kept_value(t, th->values) + 3 * table[1]);
    }
}
