/* Philox 4x64-10 (Salmon et al., 2011). The key is the seed and the split. Word 0 of the counter is the position,
 * and the other three name the stream. */
#include <rffbench/random.h>

#include <Random123/philox.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum { BLOCK_WORDS = 4 };

static void encrypt(const uint64_t key[2], const uint64_t counter[BLOCK_WORDS], uint64_t out[BLOCK_WORDS])
{
    philox4x64_ctr_t block = {{counter[0], counter[1], counter[2], counter[3]}};
    block = philox4x64(block, ((philox4x64_key_t){{key[0], key[1]}}));
    memcpy(out, block.v, sizeof block.v);
}

/* 64-bit FNV-1a. */
static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

rfb_rng rfb_rng_stream(uint64_t seed, uint64_t split, const char *owner, const char *purpose)
{
    return (rfb_rng){.key = {seed, split}, .counter = {0, hash_text(owner), hash_text(purpose)}, .used = BLOCK_WORDS};
}

rfb_rng rfb_rng_branch(const rfb_rng *parent, uint64_t index)
{
    /* The complemented key keeps the new name apart from the parent's own output. */
    const uint64_t key[] = {~parent->key[0], ~parent->key[1]};
    const uint64_t name[] = {index, parent->counter[1], parent->counter[2], parent->counter[3]};
    rfb_rng branch = {.key = {parent->key[0], parent->key[1]}, .used = BLOCK_WORDS};
    encrypt(key, name, branch.counter);
    branch.counter[0] = 0;
    return branch;
}

uint64_t rfb_rng_bits(rfb_rng *rng)
{
    if (rng->used >= BLOCK_WORDS) {
        encrypt(rng->key, rng->counter, rng->buffer);
        rng->counter[0]++;
        rng->used = 0;
    }
    return rng->buffer[rng->used++];
}

double rfb_rng_uniform(rfb_rng *rng)
{
    return ((double)(rfb_rng_bits(rng) >> 12) + 0.5) * 0x1p-52;
}

size_t rfb_rng_below(rfb_rng *rng, size_t bound)
{
    if (bound <= 1)
        return 0;
    /* Masking and rejecting has no bias and no division. */
    uint64_t mask = UINT64_MAX >> __builtin_clzll(bound - 1);
    for (;;) {
        uint64_t value = rfb_rng_bits(rng) & mask;
        if (value < bound)
            return (size_t)value;
    }
}

void rfb_rng_shuffle(rfb_rng *rng, size_t *items, size_t count, size_t take)
{
    for (size_t i = 0; i < take && i < count; i++) {
        size_t other = i + rfb_rng_below(rng, count - i), item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}

static unsigned long next_word(void *state)
{
    return (unsigned long)(rfb_rng_bits(state) >> 32);
}

static double next_uniform(void *state)
{
    return rfb_rng_uniform(state);
}

/* Lets GSL's distributions draw from a stream. */
static const gsl_rng_type philox_type = {
    .name = "philox4x64", .max = UINT32_MAX, .size = sizeof(rfb_rng), .get = next_word, .get_double = next_uniform};

double rfb_rng_chi_squared(rfb_rng *rng, double degrees)
{
    const gsl_rng generator = {&philox_type, rng};
    return gsl_ran_chisq(&generator, degrees);
}

/* Normal draws by the ziggurat method (Marsaglia and Tsang, 2000). GSL's version resolves only 24 bits. */

enum { LAYERS = 256 };

static const double TAIL_START = 3.6541528853610088;

/* Layer i reaches out to edge[i], between height[i] and height[i + 1]. All have one area; layer 0 holds the tail. */
static double edge[LAYERS + 1], height[LAYERS + 1];
static pthread_once_t layers_built = PTHREAD_ONCE_INIT;

static double bell(double x)
{
    return exp(-0.5 * x * x);
}

static void build_layers(void)
{
    double area = TAIL_START * bell(TAIL_START) + sqrt(M_PI / 2) * erfc(TAIL_START * M_SQRT1_2);
    edge[0] = area / bell(TAIL_START);
    edge[1] = TAIL_START;
    height[1] = bell(TAIL_START);
    for (int i = 2; i < LAYERS; i++) {
        height[i] = height[i - 1] + area / edge[i - 1];
        edge[i] = sqrt(-2 * log(height[i]));
    }
    height[LAYERS] = 1;
}

static double draw_tail(rfb_rng *rng)
{
    for (;;) {
        double excess = -log(rfb_rng_uniform(rng)) / TAIL_START;
        if (-2 * log(rfb_rng_uniform(rng)) > excess * excess)
            return TAIL_START + excess;
    }
}

double rfb_rng_normal(rfb_rng *rng)
{
    pthread_once(&layers_built, build_layers);
    for (;;) {
        uint64_t bits = rfb_rng_bits(rng);
        size_t layer = bits % LAYERS;
        double x = (((double)(bits >> 12) + 0.5) * 0x1p-51 - 1) * edge[layer];
        if (fabs(x) < edge[layer + 1])
            return x;
        if (layer == 0)
            return copysign(draw_tail(rng), x);
        if (height[layer] + rfb_rng_uniform(rng) * (height[layer + 1] - height[layer]) < bell(x))
            return x;
    }
}
