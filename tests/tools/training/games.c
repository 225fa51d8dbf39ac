/* A compiled copy of the game and its bots, which plays and learns from about a thousand games a
 * second. compiled.py builds it, and calls the functions that are not static.
 *
 * `play` runs whole games. The `on_` functions also let Python replay a game of the product's into
 * a Table, so that a compiled bot can sit at a real table, and so that tests can compare the two.
 */

#include "layers.h"
#include "table.h"
#include "expert.h"
#include "released.h"
#include "learning.h"

typedef struct {
    const Networks *expert, *challenger;
    const ReleasedNetworks *released;
    const Style *styles;
    Networks *slopes[2]; /* For the gradients of the expert and the challenger, if they learn. */
    Style *style_slopes;
} Bots;

typedef struct {
    uint64_t seed;
    int seats, styles[SEATS], has_options, has_insurance, has_notebook;
    float peek_fees[3], bank_fees[3];
} Fixture;

/* `read` is, by round, how much of the log loss about this seat's card each head saves, in the
 * last of the readings that the game kept. */
typedef struct {
    float score, win, read[2][3], peeks, insurances, bank_sales;
} Finish;

const int sizes[] = {sizeof(Table), sizeof(Style), sizeof(Deck), sizeof(Fixture), sizeof(Finish)};

/* ---- Events ---- */

void begin(Table *t, const Bots *bots, const Fixture *fixture) {
    int n = fixture->seats, has_shaper = 0;
    memset(t, 0, sizeof *t);
    t->n = n, t->left = 3 * n, t->random = fixture->seed, t->has_insurance = fixture->has_insurance;
    EACH(i, 3) t->peek_fees[i] = fixture->peek_fees[i], t->bank_fees[i] = fixture->bank_fees[i];
    EACH(c, n + 1) {
        t->bag[c] = 5;
        EACH(s, n) t->held[s][c] = 5;
    }
    t->readings[EXPERT].networks = bots->expert,
    t->readings[CHALLENGER].networks = bots->challenger;
    t->readings[EXPERT].reader = (const Reader *)bots->expert->notice;
    t->readings[NOTEBOOK].is_wide = 1;
    if (fixture->has_notebook)
        t->readings[NOTEBOOK].reader = (const Reader *)bots->expert->notebook_notice;
    EACH(s, n) {
        t->styles[s] = &bots->styles[fixture->styles[s]];
        has_shaper |= t->styles[s]->shaping > 0;
        if (t->styles[s]->player == RELEASED) t->released.networks = bots->released;
        if (t->styles[s]->player == CHALLENGER)
            t->readings[CHALLENGER].reader = (const Reader *)bots->challenger->notice;
        EACH(v, VALUES) t->released.odds[s][v] = 1;
        mean_and_doubt(t->released.odds[s], &t->released.mean[s], &t->released.doubt[s]);
        EACH(i, READINGS)
            EACH(v, VALUES) t->readings[i].odds[s][0][v] = t->readings[i].odds[s][1][v] = 1;
        EACH(i, READINGS) t->readings[i].doubt[s] = t->released.doubt[s];
    }
    t->values[n] = t->face[n] = t->released.mean[n] = t->released.face[n] = 10;
    EACH(i, READINGS) t->readings[i].mean[n] = 10, t->readings[i].opinion = t->readings[0].mean;
    if (t->released.networks) t->readings[CHALLENGER].opinion = t->released.mean;
    t->readings[NOTEBOOK].opinion = t->readings[NOTEBOOK].mean;
    if (fixture->has_notebook && bots->slopes[EXPERT] && !has_shaper)
        t->released.networks = bots->released;
}

void on_turn(Table *t, int round, int seller) {
    t->round = round, t->seller = seller, t->left--;
    t->card = -1, t->insured = t->has_peeked = t->bid_count = 0;
    EACH(c, KINDS) t->lot[c] = t->has_bid[c] = 0;
    memset(t->bids, 0, sizeof t->bids);
}

void on_option(Table *t, const float *deal, int taken) {
    Row choices[2] = {0};
    memcpy(choices[1], deal, sizeof(Row));
    read_deed(t, A_CHOICE, t->seller, choices[taken], choices, 2, 0);
    give(t->bag, t->held[t->seller], choices[taken]);
}

static void pay(Table *t, float gold) { t->held[t->seller][t->n] -= gold, t->bag[t->n] += gold; }

void on_peek(Table *t, int target) {
    pay(t, peek_fee(t));
    t->peeked[t->seller][target] = t->has_peeked = 1;
}

void on_insure(Table *t, int size) {
    pay(t, size);
    t->insurance[t->seller] = size, t->insured = 1;
}

static void read_offer(Table *t, enum Kind kind, int seat, const float *items) {
    float given, most;
    read_deed(t, kind, seat, items, 0, 0, 0);
    chosen_gems(t, seat, items, &given, &most);
    t->said[seat][t->round] += said_by(given, most);
    t->face[seat] = face_value(t->said[seat], 0);
}

void on_lot(Table *t, int card, const float *lot) {
    EACH(slot, 3)
        if (t->hands[t->seller][slot] == card) t->hands[t->seller][slot] = -1;
    t->card = card;
    memcpy(t->lot, lot, sizeof(Row));
    if (!size_of(lot)) return;
    read_offer(t, A_LOT, t->seller, lot);
    if (t->released.networks) old_read_offer(t, &t->released, t->seller, lot);
}

static int can_bid(const Table *t, int seat) {
    float size = size_of(t->held[seat]);
    return seat != t->seller &&
           (size > 1 || (size == 1 && (size_of(t->lot) > 1 || !worth(t->held[seat], t->lot))));
}

void on_bid(Table *t, int seat, const float *items) {
    int due = 0;
    read_offer(t, A_BID, seat, items);
    memcpy(t->bids[seat], items, sizeof(Row));
    t->has_bid[seat] = 1, t->bid_count++;
    EACH(s, t->n) due += can_bid(t, s) && !t->has_bid[s];
    if (!due && t->released.networks) old_read_bids(t);
}

/* `received` is the buyer's bid, or what was drawn from the bag. */
void on_close(Table *t, int buyer, const float *received) {
    Row choices[SEATS + 1];
    int count = 0, me = t->seller;
    EACH(s, t->n)
        if (t->has_bid[s]) memcpy(choices[count++], t->bids[s], sizeof(Row));
    if (can_pay_bank(t)) bank_sale(t, choices[count++]);
    const float *taken = buyer == BANK ? choices[count - 1] : received;
    read_deed(t, A_CLOSE, me, taken, choices, count, buyer == BANK);
    if (t->released.networks) old_read_close(t, taken, choices, count, buyer == BANK);
    t->said[me][3] += said_by_close(t, taken);
    t->face[me] = face_value(t->said[me], 0);
    if (buyer == BANK) pay(t, bank_fee(t));
    float *other = buyer == BANK ? t->bag : t->held[buyer];
    give(t->held[me], other, t->lot), give(other, t->held[me], received);
}

void on_claim(Table *t, int seat, const float *received, const float *shed) {
    Row choices[3] = {0};
    EACH(c, KINDS) choices[1][c] = -shed[c];
    choices[2][seat] = -fminf(received[seat], t->insurance[seat]);
    read_deed(t, A_CHOICE, seat, choices[1], choices, 3, 0);
    give(t->held[seat], t->bag, shed);
    if (size_of(shed)) t->insurance[seat] = 0;
}

/* The price that the expert's reading would put on the mover's colour after this choice. */
static float price_after(const Table *t, const Thought *th, int choice) {
    static Table trial;
    Row items = {0};
    trial = *t;
    trial.readings[CHALLENGER].reader = trial.readings[NOTEBOOK].reader = 0;
    trial.readings[EXPERT].deeds = 0, trial.released.networks = 0;
    if (th->decision != CLOSE) bundle(t, choice % padded(t), items);
    if (th->decision == LOT) on_lot(&trial, t->hands[th->seat][choice / padded(t)], items);
    else if (th->decision == BID) on_bid(&trial, th->seat, items);
    else on_close(&trial, choice < t->n ? choice : BANK, choice < t->n ? t->bids[choice] : items);
    return trial.readings[EXPERT].mean[th->seat];
}

/* Try a few of the better choices on the expert's reading, and keep the one that misleads it most
 * for its cost. This finds each weakness of the reading network as soon as there is one. */
static void mislead(Table *t, Thought *th) {
    float urge =
        t->styles[th->seat]->shaping * squashed(t->values[th->seat], 6) * t->left / (3 * t->n);
    float best = ILLEGAL;
    int count = th->decision == LOT ? th->count - LANES : th->count, kept = 0;
    EACH(attempt, 10) {
        int choice = 0;
        softmax(th->scores, count, attempt ? 7 : 0.01f, th->chances);
        float draw = uniform(&t->random);
        for (int i = 0; i < count && draw >= 0; i++)
            if (th->chances[i]) choice = i, draw -= th->chances[i];
        if (th->scores[choice] < ILLEGAL / 2) break;
        float merit = th->scores[choice] - urge * price_after(t, th, choice);
        if (merit > best) best = merit, kept = choice;
        th->scores[choice] = ILLEGAL;
    }
    EACH(i, th->count) th->chances[i] = i == kept;
}

static void think(Table *t, Thought *th, int seat, enum Decision decision) {
    th->seat = seat, th->decision = decision, th->seller = t->seller, th->round = t->round;
    t->styles[seat]->player == RELEASED ? old_score(t, th) : score(t, th);
    softmax(th->scores, th->count, th->temperature, th->chances);
    if (t->styles[seat]->shaping && decision != OPTION && decision != CLAIM) mislead(t, th);
}

/* Score a decision in a game that is being replayed, from the secrets that the seat has seen. */
int consider(Table *t, int seat, int decision, const float *values, const int *hand,
             const float *at_stake, float *scores, float *chances) {
    static Thought th;
    memcpy(t->values, values, sizeof(Row)), memcpy(t->at_stake, at_stake, sizeof(Row));
    EACH(slot, 3) t->hands[seat][slot] = hand[slot];
    think(t, &th, seat, decision);
    EACH(i, th.count) scores[i] = th.scores[i], chances[i] = th.chances[i];
    return th.count;
}

/* ---- Whole games ---- */

static Table table;
static Thought thoughts[3 * SEATS * (SEATS + 6) + 1];
static Deed deeds[READINGS][3 * SEATS * (SEATS + 4) * 4];
static Sale sales[3 * SEATS];
static int thought_count;
static Reading *learner; /* That whose critic is used, or null if nothing learns. */

static Thought *decide(Table *t, int seat, enum Decision decision) {
    Thought *th = &thoughts[thought_count];
    think(t, th, seat, decision);
    float draw = uniform(&t->random);
    for (int i = 0; i < th->count && draw >= 0; i++)
        if (th->chances[i]) th->chosen = i, draw -= th->chances[i];
    if (!learner || !t->styles[seat]->learns) return th;
    thought_count++;
    th->sale = 3 * t->n - 1 - t->left;
    true_points(t, th->points);
    memcpy(th->at_stake, t->at_stake, sizeof(Row));
    if (decision == CLAIM) th->at_stake[0] = t->insurance[seat];
    if (decision != BID) foresee_choice(t, th, &sales[th->sale]);
    return th;
}

static void play_option(Table *t, uint64_t *dice) {
    static const int deals[6][2] = {{1, 0}, {-1, 0}, {1, -1}, {-1, 1}, {2, 0}, {-2, 0}};
    const float *held = t->held[t->seller];
    EACH(roll, 200) {
        int colour = below(dice, t->n), is_possible = 1;
        const int *deal = deals[below(dice, 6)];
        EACH(c, KINDS) t->at_stake[c] = c == colour ? deal[0] : c == t->n ? deal[1] : 0;
        EACH(c, KINDS) is_possible &= held[c] + t->at_stake[c] >= 0 && t->bag[c] >= t->at_stake[c];
        if (is_possible) {
            on_option(t, t->at_stake, decide(t, t->seller, OPTION)->chosen);
            return;
        }
    }
}

/* Some styles peek or insure on a whim, so that the networks see what comes of it. */
static void prepare_on_a_whim(Table *t) {
    float allowed[CHOICES];
    EACH(insuring, 2) {
        const Style *style = t->styles[t->seller];
        if (uniform(&t->random) >= (insuring ? style->insuring : style->peeking)) continue;
        const float *extras = allowed + allow_lots(t, allowed) - LANES;
        EACH(attempt, 4) {
            int choice = insuring ? SEATS + below(&t->random, 3) : below(&t->random, t->n);
            if (extras[choice]) continue;
            insuring ? on_insure(t, choice - SEATS + 1) : on_peek(t, choice);
            break;
        }
    }
}

static void play_lot(Table *t, Finish *finish) {
    int me = t->seller, count = padded(t);
    Row lot = {0};
    while (size_of(t->held[me])) {
        int chosen = decide(t, me, LOT)->chosen, extra = chosen - 3 * count;
        if (extra >= SEATS) on_insure(t, extra - SEATS + 1), finish->insurances++;
        else if (extra >= 0) on_peek(t, extra), finish->peeks++;
        else {
            bundle(t, chosen % count, lot);
            on_lot(t, t->hands[me][chosen / count], lot);
            return;
        }
    }
    int slot = 0;
    while (t->hands[me][slot] < 0) slot++;
    on_lot(t, t->hands[me][slot], lot);
}

static void play_bids(Table *t, const Sale *sale) {
    Thought *learning[SEATS] = {0};
    Row bids[SEATS], prices;
    int sealed = is_sealed(t);
    if (learner) appraise_as_played(t, t->seller, prices);
    EACH(place, t->n - 1) {
        int seat = (t->seller + 1 + place) % t->n;
        if (!can_bid(t, seat)) continue;
        Thought *th = decide(t, seat, BID);
        bundle(t, th->chosen, bids[seat]);
        if (learner && t->styles[seat]->learns) learning[seat] = th;
        if (sealed) continue;
        if (learning[seat]) foresee_bid(t, th, sale, prices, place == t->n - 2);
        on_bid(t, seat, bids[seat]);
    }
    if (!sealed) return;
    EACH(place, t->n - 1) {
        int seat = (t->seller + 1 + place) % t->n;
        if (can_bid(t, seat)) on_bid(t, seat, bids[seat]);
    }
    EACH(seat, t->n)
        if (learning[seat]) foresee_bid(t, learning[seat], sale, prices, 1);
}

static void play_claim(Table *t, int seat, const float *received) {
    Row shed = {0};
    if (!t->insurance[seat] || (seat == t->seller && t->insured)) return;
    if (size_of(received) == received[t->n]) return;
    memcpy(t->at_stake, received, sizeof(Row));
    int chosen = decide(t, seat, CLAIM)->chosen;
    if (chosen < padded(t)) bundle(t, chosen, shed);
    on_claim(t, seat, received, shed);
}

/* Closes the sale with this buyer, which may be BANK, and then plays the claims. */
static void close_with(Table *t, int buyer) {
    Row received = {0}, bag;
    if (buyer != BANK) memcpy(received, t->bids[buyer], sizeof received);
    else {
        EACH(c, KINDS) bag[c] = t->bag[c] + t->lot[c] + (c == t->n) * bank_fee(t);
        EACH(item, size_of(t->lot)) {
            int c = 0, draw = below(&t->random, size_of(bag));
            while ((draw -= bag[c]) >= 0) c++;
            bag[c]--, received[c]++;
        }
    }
    on_close(t, buyer, received);
    play_claim(t, t->seller, received);
    if (buyer != BANK) play_claim(t, buyer, t->lot);
}

static void play_close(Table *t, Finish *finish) {
    int buyer = decide(t, t->seller, CLOSE)->chosen;
    if (buyer >= t->n) buyer = BANK, finish->bank_sales++;
    close_with(t, buyer);
}

static void deal(Table *t, uint64_t *dice) {
    int values[VALUES], cards[CARDS], values_left = VALUES, cards_left = CARDS;
    EACH(v, VALUES) values[v] = 5 * v - 30;
    EACH(card, CARDS) cards[card] = card;
    EACH(s, t->n) {
        int place = below(dice, values_left);
        t->values[s] = values[place], values[place] = values[--values_left];
        EACH(slot, 3) {
            place = below(dice, cards_left);
            t->hands[s][slot] = cards[place], cards[place] = cards[--cards_left];
        }
    }
}

static void grade_reading(const Table *t, Finish *finishes) {
    const Reading *r = &t->readings[READINGS - 1];
    while (!r->reader) r--;
    EACH(s, t->n)
        EACH(head, 2)
            EACH(observer, t->n)
                if (observer != s) {
                    const float *odds = r->odds[s][head];
                    float chance = odds[(int)(t->values[s] + 30) / 5] /
                                   (1.000001f - odds[(int)(t->values[observer] + 30) / 5]);
                    finishes[s].read[head][t->round] +=
                        (1 + logf(chance + 1e-9f) / logf(VALUES - 1)) / (t->n - 1);
                }
}

static void settle(const Table *t, Finish *finishes) {
    float best = ILLEGAL, winners = 0;
    Row merits;
    EACH(s, t->n) finishes[s].score = worth(t->held[s], t->values);
    EACH(s, t->n) best = fmaxf(best, merits[s] = 64 * finishes[s].score + t->held[s][t->n]);
    EACH(s, t->n) winners += merits[s] == best;
    EACH(s, t->n) finishes[s].win = (merits[s] == best) / winners;
}

static void play_game(const Bots *bots, const Fixture *fixture, Finish *finishes) {
    Table *t = &table;
    int n = fixture->seats;
    uint64_t dice = ~fixture->seed;
    begin(t, bots, fixture);
    deal(t, &dice);
    Networks *const *slopes = bots->slopes;
    learner = slopes[EXPERT]       ? &t->readings[EXPERT]
              : slopes[CHALLENGER] ? &t->readings[CHALLENGER]
                                   : 0;
    int has_learner = 0;
    EACH(s, n) has_learner |= t->styles[s]->learns != NOTHING;
    if (!has_learner) learner = 0; /* Then only the notebook learns from this game. */
    EACH(i, READINGS)
        if (slopes[i == CHALLENGER] && (learner || i == NOTEBOOK)) t->readings[i].deeds = deeds[i];
    thought_count = 0;
    EACH(number, 3 * n) {
        Sale *sale = &sales[number];
        on_turn(t, number / n, number % n);
        prepare_on_a_whim(t);
        if (learner) forecast(t, learner, &sale->before), weigh_points(t, sale);
        if (fixture->has_options) play_option(t, &dice);
        play_lot(t, &finishes[t->seller]);
        if (learner) forecast(t, learner, &sale->after_lot);
        if (size_of(t->lot)) play_bids(t, sale);
        if (size_of(t->lot) && (t->bid_count || can_pay_bank(t)))
            play_close(t, &finishes[t->seller]);
        true_points(t, sale->end);
        if (t->seller == n - 1) grade_reading(t, finishes);
    }
    settle(t, finishes);
    EACH(i, READINGS)
        if (t->readings[i].deed_count) {
            Networks *slope = slopes[i == CHALLENGER];
            learn_reading(t, &t->readings[i],
                          (Reader *)(i == NOTEBOOK ? slope->notebook_notice[0] : slope->notice[0]));
        }
    if (!learner) return;
    learn_forecasts(learner->networks, slopes[learner - t->readings], n, sales);
    EACH(i, thought_count) {
        const Thought *th = &thoughts[i];
        learn_move(t, th, &sales[th->sale], slopes[t->styles[th->seat]->player == CHALLENGER],
                   &bots->style_slopes[fixture->styles[th->seat]]);
    }
}

/* Seat 0 sells first. `finishes` has SEATS places for each game, and starts as zeros. */
void play(const Bots *bots, const Fixture *fixtures, int count, Finish *finishes) {
    EACH(game, count) play_game(bots, &fixtures[game], finishes + game * SEATS);
}
