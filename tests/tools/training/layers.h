/* Dense layers, forwards and backwards, and the shapes of the networks.
 *
 * A layer's weights are a row for each input and then a row of biases. All the layers of one set
 * of networks lie end to end in one array, which compiled.py owns. */

#include <math.h>
#include <stdint.h>
#include <string.h>

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define INLINE static inline __attribute__((always_inline))
enum { LANES = 16, WIDTH = 8 }; /* Outputs come in multiples of LANES, and a Vector has WIDTH. */
typedef float Vector __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));

enum { CLUES = 67, MEMORY = 48, COLOUR_FEATURES = 41, TABLE_FEATURES = 34, SEAT_FEATURES = 48 };
enum { CODE = 48, TRUNK = 96, PLAN = 64, HEAD = 16, NARROW = 96, WIDE = 288 };

/* Name, inputs, outputs. The critic's layers are for training only. */
#define READER_LAYERS(X, prefix, hidden)                                                          \
    X(prefix##notice, CLUES + MEMORY, hidden) X(prefix##remember, hidden, 2 * MEMORY)             \
    X(prefix##conclude, MEMORY, 32)
#define LAYERS(X)                                                                                 \
    READER_LAYERS(X, , NARROW)                                                                    \
    X(colour, COLOUR_FEATURES, CODE) X(table, 3 * CODE + TABLE_FEATURES, TRUNK)                   \
    X(plan, TRUNK, PLAN) X(apply, CODE, PLAN)                                                     \
    X(lot_colour, PLAN, HEAD) X(lot_table, TRUNK, HEAD)                                           \
    X(bid_colour, PLAN, HEAD) X(bid_table, TRUNK, HEAD)                                           \
    X(choice_colour, PLAN, HEAD) X(choice_table, TRUNK, HEAD)                                     \
    X(critic_seat, SEAT_FEATURES, 64) X(critic_table, 64, 48) X(critic_apply, 64, 48)             \
    X(critic_gain, 48, HEAD) READER_LAYERS(X, notebook_, WIDE)

/* The networks of release 1.1, with their outputs padded. */
#define RELEASED_LAYERS(X)                                                                        \
    X(notice, 85, 64) X(remember, 64, 64) X(conclude, 32, 32) X(colour, 40, 48) X(table, 171, 48) \
    X(plan, 48, 48) X(apply, 48, 48) X(peek, 48, HEAD) X(card, 48, HEAD) X(lot, 48, HEAD)         \
    X(bid, 48, HEAD) X(close, 48, HEAD)

#define DECLARE(name, inputs, outputs) float name[(inputs) + 1][outputs];
typedef struct { READER_LAYERS(DECLARE, , NARROW) } Reader;   /* The bots' reading network. */
typedef struct { READER_LAYERS(DECLARE, , WIDE) } WideReader; /* The notebook's. */
typedef struct { LAYERS(DECLARE) } Networks;
typedef struct { RELEASED_LAYERS(DECLARE) } ReleasedNetworks;

typedef struct { const char *name; int inputs, outputs; } Shape;
#define DESCRIBE(name, inputs, outputs) {#name, inputs, outputs},
const Shape shapes[] = {LAYERS(DESCRIBE){0}}, released_shapes[] = {RELEASED_LAYERS(DESCRIBE){0}};

#define SIZES(layer) sizeof(layer) / sizeof((layer)[0]) - 1, sizeof((layer)[0]) / sizeof(float)
#define FORWARD(layer, x, y) forward((layer)[0], SIZES(layer), x, y)
#define BACKWARD(layer, slope, x, dy, dx) backward((layer)[0], (slope)[0], SIZES(layer), x, dy, dx)

/* These run a layer of a reading network forwards or backwards, at that network's own width. */
#define WIDELY(reader) ((WideReader *)(reader))
#define READ_FORWARD(r, layer, x, y)                                                              \
    ((r)->is_wide ? FORWARD(WIDELY((r)->reader)->layer, x, y) : FORWARD((r)->reader->layer, x, y))
#define READ_BACKWARD(r, slope, layer, x, dy, dx)                                                 \
    ((r)->is_wide ? BACKWARD(WIDELY((r)->reader)->layer, WIDELY(slope)->layer, x, dy, dx)         \
                  : BACKWARD((r)->reader->layer, (slope)->layer, x, dy, dx))

/* About half of all inputs are 0, so the loops below visit only the others. */
INLINE int nonzero(const float *x, int count, int *places) {
    int found = 0;
    EACH(i, count) places[found] = i, found += x[i] != 0;
    return found;
}

/* Outputs are worked out in blocks of vectors that fit in the registers. A row that is longer than
 * one block must be a whole number of blocks. */
enum { BLOCK = 12 };
#define EACH_BLOCK(at, width) for (int at = 0; at < (width); at += BLOCK)
#define IN_BLOCK(j, width) EACH(j, (width) < BLOCK ? (width) : BLOCK)

INLINE void forward(const float *weights, int inputs, int outputs, const float *x, float *y) {
    int places[WIDE + 1], found = nonzero(x, inputs, places), width = outputs / WIDTH;
    EACH_BLOCK(at, width) {
        const Vector *rows = (const Vector *)weights + at;
        Vector sums[BLOCK];
        IN_BLOCK(j, width) sums[j] = rows[inputs * width + j];
        EACH(k, found) IN_BLOCK(j, width) sums[j] += x[places[k]] * rows[places[k] * width + j];
        IN_BLOCK(j, width) ((Vector *)y)[at + j] = sums[j];
    }
}

/* Add to the weights' gradient, and to that of the inputs that are not 0. Leaving out the rest is
 * the derivative of the rectifier before them. */
INLINE void backward(const float *weights, float *slope, int inputs, int outputs, const float *x,
                     const float *dy, float *dx) {
    int places[WIDE + 1], found = nonzero(x, inputs, places), width = outputs / WIDTH;
    EACH_BLOCK(at, width) {
        Vector *slopes = (Vector *)slope + at, change[BLOCK];
        IN_BLOCK(j, width) change[j] = ((const Vector *)dy)[at + j];
        IN_BLOCK(j, width) slopes[inputs * width + j] += change[j];
        EACH(k, found) {
            float input = x[places[k]];
            IN_BLOCK(j, width) slopes[places[k] * width + j] += input * change[j];
        }
    }
    if (!dx) return;
    EACH(k, found) {
        float total = 0;
        EACH(j, outputs) total += weights[places[k] * outputs + j] * dy[j];
        dx[places[k]] += total;
    }
}

INLINE void rectify(float *x, int count) { EACH(i, count) x[i] = x[i] > 0 ? x[i] : 0; }
INLINE float squashed(float x, float half) { return x / (fabsf(x) + half); }
INLINE float clamped(float x, float low, float high) { return fminf(high, fmaxf(low, x)); }

/* Right to five digits between -30 and 30, and several times quicker than expf in a loop. */
INLINE float exponential(float x) {
    float twos = clamped(x, -30, 30) * 1.44269504f, power;
    int whole = (int)(twos + 127.5f), bits = whole << 23;
    float f = (twos - (whole - 127)) * 0.69314718f;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + f * (1 + f * (0.5f + f * (1 / 6.0f + f * (1 / 24.0f + f / 120)))));
}

INLINE float logistic(float x) { return 1 / (1 + exponential(-x)); }

static void softmax(const float *scores, int count, float temperature, float *chances) {
    float best = scores[0], total = 0;
    EACH(i, count) best = fmaxf(best, scores[i]);
    EACH(i, count) {
        float gap = (scores[i] - best) / temperature;
        chances[i] = gap > -25 ? exponential(gap) : 0;
        total += chances[i];
    }
    EACH(i, count) chances[i] /= total;
}

/* SplitMix64, as a number from 0 up to 1. */
static float uniform(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return ((z ^ z >> 31) >> 40) / 16777216.0f;
}

static int below(uint64_t *state, int bound) { return (int)((double)uniform(state) * bound); }
