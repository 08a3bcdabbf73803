#pragma once

// The steps of a transformer that are no matrix products.
//
// Axis 0 of a grid shares out one row, and the other axes choose the row. On a GPU, a work-group
// has GROUP_SIZE items. On a CPU it has one, which takes wide vectors and meets no barrier. Rows
// are padded to whole vectors of WIDTH floats. The padding may hold anything, and may be written.

inline constexpr const char* kernel_source = R"CL(
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define WIDE(name) JOIN(name, WIDTH)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

typedef WIDE(float) floatn;
typedef WIDE(int) intn;

#define EACH(i, count) for (int i = get_global_id(0); i < (count); i += get_global_size(0))
#define EACH_VECTOR(i, floats) EACH(i, ((floats) + WIDTH - 1) / WIDTH)

// The columns of a row's vector i.
intn columns(int i) {
#if WIDTH == 16
  return i * WIDTH + (intn)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#else
  return i * WIDTH + (intn)(0, 1, 2, 3);
#endif
}

// Vector i of a row, with `padding` past the row's end.
floatn load(global const floatn* row, int i, int length, float padding) {
  return columns(i) < length ? row[i] : (floatn)padding;
}

// ---- Reductions over a work-group, whose items all get the result ----

#define ADD(a, b) ((a) + (b))
#define LARGER(a, b) ((b) > (a) ? (b) : (a))

#if WIDTH == 16
#define TO_FOUR(COMBINE, x) COMBINE(COMBINE(x.lo.lo, x.lo.hi), COMBINE(x.hi.lo, x.hi.hi))
#else
#define TO_FOUR(COMBINE, x) x
#endif

#if GROUP_SIZE == 1
#define ACROSS_GROUP(COMBINE, x, shared)
#else
#define ACROSS_GROUP(COMBINE, x, shared)                                          \
  const int item = get_local_id(0);                                               \
  shared[item] = x;                                                               \
  barrier(CLK_LOCAL_MEM_FENCE);                                                   \
  for (int reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {                       \
    if (item < reach) shared[item] = COMBINE(shared[item], shared[item + reach]); \
    barrier(CLK_LOCAL_MEM_FENCE);                                                 \
  }                                                                               \
  x = shared[0];                                                                  \
  barrier(CLK_LOCAL_MEM_FENCE)
#endif

#define DEFINE_REDUCTION(name, COMBINE)             \
  float name(floatn x, local float* shared) {       \
    const float4 four = TO_FOUR(COMBINE, x);        \
    const float2 two = COMBINE(four.lo, four.hi);   \
    float result = COMBINE(two.lo, two.hi);         \
    ACROSS_GROUP(COMBINE, result, shared);          \
    return result;                                  \
  }

DEFINE_REDUCTION(group_sum, ADD)
DEFINE_REDUCTION(group_max, LARGER)

// It passes over NaN.
float row_max(global const floatn* row, int length, local float* shared) {
  floatn largest = -INFINITY;
  EACH_VECTOR(i, length) {
    const floatn x = load(row, i, length, -INFINITY);
    largest = LARGER(largest, x);
  }
  return group_max(largest, shared);
}

// ---- Kernels with one work-group for a row ----

KERNEL rms_norm(global const floatn* x, long first, global const floatn* gain, global floatn* y,
                int length, int ld, float epsilon) {
  local float shared[GROUP_SIZE];
  x += (first + get_global_id(1) * ld) / WIDTH;
  y += get_global_id(1) * ld / WIDTH;

  floatn squares = 0;
  EACH_VECTOR(i, length) {
    const floatn part = load(x, i, length, 0);
    squares += part * part;
  }
  const float scale = rsqrt(group_sum(squares, shared) / length + epsilon);
  EACH_VECTOR(i, length) y[i] = x[i] * scale * gain[i];
}

// Axis 1 is the token, and axis 2 the head.
KERNEL softmax(global floatn* row, int length, int ld) {
  local float shared[GROUP_SIZE];
  row += (get_global_id(2) * get_global_size(1) + get_global_id(1)) * ld / WIDTH;

  const float largest = row_max(row, length, shared);
  floatn total = 0;
  EACH_VECTOR(i, length) {
    const floatn weight = exp(load(row, i, length, -INFINITY) - largest);
    row[i] = weight;
    total += weight;
  }
  const float scale = 1 / group_sum(total, shared);
  EACH_VECTOR(i, length) row[i] *= scale;
}

// The first column that holds the largest value, or -1 if that is not finite. Columns are exact as
// floats, and the first has the largest negative.
KERNEL argmax(global const floatn* row, int length, global int* result) {
  local float shared[GROUP_SIZE];
  const float largest = row_max(row, length, shared);
  floatn first = -length;
  EACH_VECTOR(i, length) {
    const floatn negated = -WIDE(convert_float)(columns(i));
    first = row[i] == largest && negated > first ? negated : first;
  }
  const int column = -group_max(first, shared);
  if (get_local_id(0) == 0) *result = isfinite(largest) ? column : -1;
}

// ---- Kernels with any number of work-groups for a row ----

// A row of the input has the gate, and straight after it the values that it gates. The last
// vector of those is read whole, so the row has room for twice the padded length.
KERNEL swiglu(global const float* gate_and_up, int input_ld, global floatn* hidden, int hidden_ld,
              int length) {
  gate_and_up += get_global_id(1) * input_ld;
  hidden += get_global_id(1) * hidden_ld / WIDTH;
  EACH_VECTOR(i, length) {
    const floatn gate = ((global const floatn*)gate_and_up)[i];
    hidden[i] = gate / (1 + exp(-gate)) * WIDE(vload)(i, gate_and_up + length);
  }
}

// `turn` is a cosine and a sine.
float2 rotated(float2 x, float2 turn) {
  return (float2)(x.x * turn.x - x.y * turn.y, x.x * turn.y + x.y * turn.x);
}

// Rotates the queries in place. Appends the rotated keys and the values to the cache. Axis 1 is the
// token, and axis 2 the key-value head, with the `group` queries that share it. Sizes count pairs.
KERNEL rope(global float2* qkv, int qkv_ld, global const float2* turns, global float2* keys,
            global float2* values, int head_ld, int pairs, int group, int context, int past) {
  const size_t token = get_global_id(1), head = get_global_id(2), kv_heads = get_global_size(2);
  qkv += token * qkv_ld;
  global float2* queries = qkv + head * group * pairs;
  global const float2* key = qkv + (kv_heads * group + head) * pairs;
  global const float2* value = key + kv_heads * pairs;
  turns += (past + token) * pairs;
  const size_t slot = (head * context + past + token) * head_ld;

  for (int query = 0; query < group; ++query, queries += pairs) {
    EACH(i, pairs) queries[i] = rotated(queries[i], turns[i]);
  }
  EACH(i, pairs) keys[slot + i] = rotated(key[i], turns[i]);
  EACH(i, pairs) values[slot + i] = value[i];
}
)CL";
