/* Comparison of strings, and the character intrinsics. */

int RUNTIME(CharacterCompareScalar1)(const char *left, const char *right, size_t left_length, size_t right_length) {
  for (size_t at = 0; at < left_length || at < right_length; at++) {
    unsigned char a = at < left_length ? left[at] : ' ', b = at < right_length ? right[at] : ' ';
    if (a != b) return a < b ? -1 : 1;
  }
  return 0;
}

size_t RUNTIME(Index1)(const char *text, size_t length, const char *part, size_t part_length, bool back) {
  for (size_t step = 0; step + part_length <= length; step++) {
    size_t at = back ? length - part_length - step : step;
    if (!RUNTIME(CharacterCompareScalar1)(text + at, part, part_length, part_length)) return at + 1;
  }
  return 0;
}

static size_t find(const char *text, size_t length, const char *set, size_t set_length, bool back, bool wanted) {
  for (size_t step = 0; step < length; step++) {
    size_t at = back ? length - 1 - step : step;
    if ((RUNTIME(Index1)(set, set_length, text + at, 1, 0) != 0) == wanted) return at + 1;
  }
  return 0;
}

size_t RUNTIME(Scan1)(const char *text, size_t length, const char *set, size_t set_length, bool back) {
  return find(text, length, set, set_length, back, 1);
}

size_t RUNTIME(Verify1)(const char *text, size_t length, const char *set, size_t set_length, bool back) {
  return find(text, length, set, set_length, back, 0);
}

/* Bytes in one character. */
static size_t width(const Descriptor *string) { return string->type == CHARACTER4 ? 4 : string->type == CHARACTER2 ? 2 : 1; }

/* The bytes of the blanks at one end. A wide character has its low byte first. */
static size_t blanks(const char *text, size_t length, size_t width, bool back) {
  for (size_t step = 0; step < length; step += width)
    for (size_t byte = 0; byte < width; byte++)
      if (text[(back ? length - width - step : step) + byte] != (byte ? 0 : ' ')) return step;
  return length;
}

/* Makes `result` an array of the shape of `model`, whose strings have `length` bytes. */
static void allocate_strings(Descriptor *result, const Descriptor *model, size_t length, WHERE) {
  like(result, model, model->rank);
  result->length = length;
  for (int d = 0; d < model->rank; d++) shape(result, d, model->dimensions[d].extent);
  allocate(result, file, line);
}

void RUNTIME(Trim)(Descriptor *result, const Descriptor *string, WHERE) {
  size_t length = string->length - blanks(string->base, string->length, width(string), 1);
  allocate_strings(result, string, length, file, line);
  move(result->base, length, string->base, length);
}

void RUNTIME(Repeat)(Descriptor *result, const Descriptor *string, i64 copies, WHERE) {
  if (copies < 0) fail("`repeat` was given a negative count", file, line);
  allocate_strings(result, string, copies * string->length, file, line);
  for (size_t at = 0; at < result->length; at++) result->base[at] = string->base[at % string->length];
}

/* Rotates each string, which takes the blanks at one end to the other. */
static void adjust(Descriptor *result, const Descriptor *strings, bool right, WHERE) {
  size_t length = strings->length;
  allocate_strings(result, strings, length, file, line);
  for (i64 i = 0, all = count(strings); i < all; i++) {
    const char *from = element(strings, i);
    size_t moved = blanks(from, length, width(strings), right), first = right ? length - moved : moved;
    for (size_t at = 0; at < length; at++) result->base[i * length + at] = from[(first + at) % length];
  }
}

void RUNTIME(Adjustl)(Descriptor *result, const Descriptor *strings, WHERE) { adjust(result, strings, 0, file, line); }
void RUNTIME(Adjustr)(Descriptor *result, const Descriptor *strings, WHERE) { adjust(result, strings, 1, file, line); }
