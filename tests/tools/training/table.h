/* The state of one game with the standard deck, and the styles of its players.
 *
 * A Row has a number for each seat's colour, in seat order, then one for gold, and then zeros. */

enum { SEATS = 6, KINDS = 8, CARDS = 18, VALUES = 13, BUNDLES = 800, MOST = 5, BANK = -1 };
enum Decision { OPTION, LOT, BID, CLOSE, CLAIM };
enum Player { EXPERT, CHALLENGER, RELEASED, SCRIPT };
enum { NOTEBOOK = 2, READINGS }; /* After the readings of EXPERT and CHALLENGER. */
enum Learns { NOTHING, NETWORKS, RULES };
enum { NO_PEEKS = 1, NO_INSURANCE = 2, NO_OPTIONS = 4, NO_BANK = 8 };
enum { AIMLESS, COMPETITIVE, WARY, TRUSTING, HABITS };
#define ILLEGAL -1e9f
typedef float Row[KINDS];

/* Points that a fixed rule adds to a lot or bid: for the first gem of its own colour, the second
 * and so on; for each item; for each nugget; and for each gem that the card asks of the seller's
 * colour (a lot) or that the bid has of it. */
typedef struct {
    float own[MOST], size, gold, sellers;
} OfferRule;
typedef struct {
    OfferRule lot, bid;
    float own_in_close, bank;
} Rule;

/* How a seat plays. population.py describes the fields, in this order. */
typedef struct {
    float player, learns, temperature, wary, trust[4], bluff[3], abstains, habits[HABITS];
    float guarded_weight, notebook_weight, peeking, insuring;
    float sincerity[3], moody, bidding, base, close_temperature, shaping;
    Rule rules[3][2]; /* By round, with a bad card and with a good one. */
} Style;

/* What compiled.py works out with the product's own code, for each number of seats. */
typedef struct {
    float count, own_required[CARDS], own_forbidden[CARDS], sealed[CARDS];
    float items[KINDS][BUNDLES], size[BUNDLES], shortfall[CARDS][SEATS][BUNDLES];
} Deck;
Deck decks[SEATS + 1];

/* One step of the reading network, kept for learning. */
typedef struct {
    int subject;
    float input[CLUES + MEMORY], hidden[WIDE], gate[MEMORY], news[MEMORY], memory[MEMORY];
    float odds[2][VALUES], habits[HABITS];
    float released_odds[VALUES]; /* What release 1.1 made of the seat then, or zeros. */
} Deed;

typedef struct {
    const Networks *networks;
    const Reader *reader; /* Null if this reading is not kept in this game. */
    int is_wide;          /* Whether `reader` is really a WideReader. */
    const float *opinion; /* The prices that the other seats go by. */
    float memory[SEATS][MEMORY], odds[SEATS][2][VALUES], habits[SEATS][HABITS];
    Row mean, doubt, bold;
    Deed *deeds;
    int deed_count;
} Reading;

typedef struct {
    const ReleasedNetworks *networks;
    float memory[SEATS][32], odds[SEATS][VALUES], habits[SEATS][6], said[SEATS][4], hearsay[SEATS];
    Row mean, doubt, face;
} ReleasedReading;

typedef struct {
    int n, round, seller, left, card, insured, has_peeked, has_insurance, bid_count;
    float peek_fees[3], bank_fees[3];
    int hands[SEATS][3]; /* -1 for a card that is spent. */
    Row values, held[SEATS], bag, lot, bids[SEATS], has_bid, peeked[SEATS], insurance;
    Row at_stake; /* The deal of an option, or the items that a claim is about. */
    float said[SEATS][4];
    Row face;
    Reading readings[READINGS];
    ReleasedReading released;
    const Style *styles[SEATS];
    uint64_t random;
} Table;

INLINE float worth(const float *items, const float *prices) {
    float total = 0;
    EACH(c, KINDS) total += items[c] * prices[c];
    return total;
}

INLINE float worth_without(const float *items, const float *prices, int colour) {
    return worth(items, prices) - items[colour] * prices[colour];
}

INLINE float size_of(const float *items) {
    float total = 0;
    EACH(c, KINDS) total += items[c];
    return total;
}

INLINE void give(float *from, float *to, const float *items) {
    EACH(c, KINDS) from[c] -= items[c], to[c] += items[c];
}

INLINE const Deck *deck_of(const Table *t) { return &decks[t->n]; }
INLINE int padded(const Table *t) { return ((int)deck_of(t)->count + LANES - 1) / LANES * LANES; }
INLINE float peek_fee(const Table *t) { return t->peek_fees[t->round]; }
INLINE float bank_fee(const Table *t) { return t->bank_fees[t->round]; }
INLINE int is_sealed(const Table *t) { return t->card >= 0 && deck_of(t)->sealed[t->card]; }
INLINE int knows(const Table *t, int seat, int c) { return c == seat || t->peeked[seat][c]; }
INLINE int wait_of(const Table *t, int seat) { return (seat - t->seller - 1 + t->n) % t->n; }
INLINE int sales_to_come(const Table *t, int seat) {
    return (t->left - wait_of(t, seat) + t->n - 1) / t->n;
}
INLINE int can_pay_bank(const Table *t) {
    return t->held[t->seller][t->n] - t->lot[t->n] >= bank_fee(t);
}

static void bundle(const Table *t, int number, float *items) {
    EACH(c, KINDS) items[c] = deck_of(t)->items[c][number];
}

static float hand_total(const Table *t, int seat, const float *by_card) {
    float total = 0;
    EACH(slot, 3)
        if (t->hands[seat][slot] >= 0) total += by_card[t->hands[seat][slot]];
    return total;
}

/* What the seller can expect for the lot from the bag, less the fee. */
static void bank_sale(const Table *t, float *items) {
    EACH(c, KINDS) items[c] = t->bag[c] + t->lot[c];
    items[t->n] += bank_fee(t);
    float share = size_of(t->lot) / fmaxf(size_of(items), 1);
    EACH(c, KINDS) items[c] *= share;
    items[t->n] -= bank_fee(t);
}

static void mean_and_doubt(const float *weights, float *mean, float *doubt) {
    float total = 0, first = 0, second = 0;
    EACH(v, VALUES) {
        float value = 5 * v - 30;
        total += weights[v], first += weights[v] * value, second += weights[v] * value * value;
    }
    *mean = first / total;
    *doubt = sqrtf(fmaxf(0, second / total - *mean * *mean));
}

/* The gems of `colour` that a seat chose to offer, and the most that it could have chosen. */
static void chosen_gems(const Table *t, int seat, const float *items, float *given, float *most) {
    *given = items[seat], *most = fminf(t->held[seat][seat], MOST);
    if (seat != t->seller) return;
    float required = fminf(deck_of(t)->own_required[t->card], *given);
    *given -= required, *most = (*most - required) * (1 - deck_of(t)->own_forbidden[t->card]);
}

static float said_by(float given, float most) {
    return (most > 0) * (0.4f - 0.6f * (given > 0) - 0.12f * given);
}

static float said_by_close(const Table *t, const float *taken) {
    float offered = 0;
    EACH(s, t->n) offered += t->bids[s][t->seller];
    return (taken[t->seller] - offered / fmaxf(1, t->bid_count)) / 2;
}

static float face_value(const float *said, const float *trust) {
    float evidence = 0;
    EACH(i, 4) evidence += said[i] * (trust ? trust[i] : 1);
    return 30 * squashed(evidence, 1);
}

/* A seat's price for one colour, from public odds, the cards that it has seen, and its style. */
static void appraise(const Table *t, int seat, int c, const float *odds, const float *said,
                     float *value, float *doubt) {
    const Style *style = t->styles[seat];
    float weights[VALUES];
    if (knows(t, seat, c)) {
        *value = t->values[c], *doubt = 0;
        return;
    }
    EACH(v, VALUES) weights[v] = odds[v] + 1e-9f;
    EACH(other, t->n)
        if (knows(t, seat, other)) weights[(int)(t->values[other] + 30) / 5] = 0;
    mean_and_doubt(weights, value, doubt);
    *value = style->wary * *value + face_value(said, style->trust);
    *value -= style->base * t->values[seat] / 12;
}

/* Set 0 for each bundle that can be made from `held`, and ILLEGAL for the others. */
static void allow_within(const Table *t, const float *held, float *allowed) {
    const Deck *deck = deck_of(t);
    int count = padded(t);
    EACH(b, count) allowed[b] = deck->size[b] ? 0 : ILLEGAL;
    EACH(c, t->n + 1)
        EACH(b, count) allowed[b] = deck->items[c][b] > held[c] ? ILLEGAL : allowed[b];
}

static void allow_bids(const Table *t, int seat, float *allowed) {
    float gap[BUNDLES];
    int count = padded(t);
    allow_within(t, t->held[seat], allowed);
    EACH(b, count) gap[b] = 0;
    EACH(c, t->n + 1)
        EACH(b, count) gap[b] += fabsf(deck_of(t)->items[c][b] - t->lot[c]);
    EACH(b, count) allowed[b] = gap[b] ? allowed[b] : ILLEGAL;
}

/* A run of bundles for each place in the hand; then a peek at each seat, and three insurances. */
static int allow_lots(const Table *t, float *allowed) {
    int me = t->seller, count = padded(t), abstains = t->styles[me]->abstains, any_met = 0;
    float within[BUNDLES], least[3], gold = t->held[me][t->n], *extras = allowed + 3 * count;
    allow_within(t, t->held[me], within);
    EACH(i, 3 * count + LANES) allowed[i] = ILLEGAL;
    EACH(slot, 3)
        if (t->hands[me][slot] >= 0) {
            const float *shortfall = deck_of(t)->shortfall[t->hands[me][slot]][me];
            float best = 99;
            EACH(b, count) best = fminf(best, shortfall[b] - within[b]);
            least[slot] = best, any_met |= best == 0;
        }
    EACH(slot, 3)
        if (t->hands[me][slot] >= 0 && !(any_met && least[slot])) {
            const float *shortfall = deck_of(t)->shortfall[t->hands[me][slot]][me];
            EACH(b, count)
                allowed[slot * count + b] = shortfall[b] == least[slot] ? within[b] : ILLEGAL;
        }
    if (t->n >= 4 && !t->has_peeked && gold >= peek_fee(t) && !(abstains & NO_PEEKS))
        EACH(s, t->n)
            if (!knows(t, me, s)) extras[s] = 0;
    if (t->has_insurance && !t->insurance[me] && !(abstains & NO_INSURANCE))
        EACH(i, 3) {
            int is_free = gold >= i + 1;
            EACH(s, t->n) is_free &= t->insurance[s] != i + 1;
            if (is_free) extras[SEATS + i] = 0;
        }
    return 3 * count + LANES;
}

/* A run of bundles to shed, and then the choice to decline. */
static int allow_claims(const Table *t, int seat, float *allowed) {
    Row gems;
    int count = padded(t);
    EACH(c, KINDS) gems[c] = c < t->n ? t->at_stake[c] : 0;
    allow_within(t, gems, allowed);
    EACH(b, count)
        if (deck_of(t)->size[b] > t->insurance[seat]) allowed[b] = ILLEGAL;
    allowed[count] = 0;
    return count + 1;
}

/* The bid of each seat, and then the bank. */
static int allow_closes(const Table *t, float *allowed) {
    int abstains = (int)t->styles[t->seller]->abstains & NO_BANK && t->bid_count;
    EACH(s, t->n) allowed[s] = t->has_bid[s] ? 0 : ILLEGAL;
    allowed[t->n] = can_pay_bank(t) && !abstains ? 0 : ILLEGAL;
    return t->n + 1;
}

/* The points that a seat's insurance card could save on receiving these items, beyond `kept` for
 * each gem of its size. */
static float insured_gain(const Table *t, int seat, const float *items, const float *values,
                          float kept) {
    Row rest;
    float saved = 0;
    if (!t->insurance[seat] || (seat == t->seller && t->insured)) return 0;
    memcpy(rest, items, sizeof rest);
    EACH(gem, t->insurance[seat]) {
        int worst = -1;
        EACH(c, t->n)
            if (rest[c] >= 1 && values[c] < (worst < 0 ? 0 : values[worst])) worst = c;
        if (worst >= 0) saved -= values[worst], rest[worst]--;
    }
    return fmaxf(0, saved - kept * t->insurance[seat]);
}

static float lowest(const Table *t, const float *values) {
    float least = values[0];
    EACH(c, t->n) least = fminf(least, values[c]);
    return least;
}

static float best_bid(const Table *t, const float *prices) {
    float best = -50;
    EACH(s, t->n)
        if (t->has_bid[s]) best = fmaxf(best, worth(t->bids[s], prices));
    return best;
}

/* Add `weight` times each bundle's worth at these prices. */
INLINE void add_worths(const Table *t, const float *prices, float weight, float *restrict totals) {
    int count = padded(t);
    EACH(c, t->n + 1) {
        float price = weight * prices[c];
        EACH(b, count) totals[b] += price * deck_of(t)->items[c][b];
    }
}

/* Add the points for each bundle's first item of each colour, its second, and so on. */
static void add_steps(const Table *t, float steps[][MOST], float *restrict totals) {
    int count = padded(t);
    EACH(c, t->n + 1) {
        const float *items = deck_of(t)->items[c];
        float a = steps[c][0], b = steps[c][1], d = steps[c][2], e = steps[c][3], f = steps[c][4];
        EACH(i, count) {
            float k = items[i];
            totals[i] += (k > 0 ? a : 0) + (k > 1 ? b : 0) + (k > 2 ? d : 0) + (k > 3 ? e : 0) +
                         (k > 4 ? f : 0);
        }
    }
}

#define PUT(value) (*next++ = (value))
