/* Output to the standard units and to strings, and `stop`. The compiler passes each function that begins a statement its `Line`. */

static Line *begin(Line *it, const char *format, size_t length, const Descriptor *described, WHERE) {
  it->record = 0, it->column = it->filled = it->printed = 0, it->advances = 1, it->follows_string = 0, it->file = file, it->line = line;
  if (described) format = described->base, length = count(described) * described->length;
  it->format = (Format){.text = format, .length = length};
  return it;
}

static Line *to_unit(Line *it, int unit) {
  enum { ERROR_UNIT = 0, OUTPUT_UNIT = 6 };
  if (unit != ERROR_UNIT && unit != OUTPUT_UNIT) fail("a kernel can write only to the standard units", it->file, it->line);
  return it;
}

static Line *to_strings(Line *it, char *first, size_t length, const Descriptor *array) {
  it->record = first, it->room = length, it->records_left = array ? count(array) - 1 : 0;
  it->stride = array && array->rank == 1 ? array->dimensions[0].stride : length;
  return it;
}

#define FORMAT const char *format, size_t format_length, const Descriptor *described
#define SCRATCH void **scratch, size_t scratch_bytes

Line *RUNTIME(ioBeginExternalListOutput)(int unit, WHERE, Line *it) { return to_unit(begin(it, 0, 0, 0, HERE), unit); }

Line *RUNTIME(ioBeginExternalFormattedOutput)(FORMAT, int unit, WHERE, Line *it) {
  return to_unit(begin(it, format, format_length, described, HERE), unit);
}

Line *RUNTIME(ioBeginInternalListOutput)(char *string, size_t length, SCRATCH, WHERE, Line *it) {
  return to_strings(begin(it, 0, 0, 0, HERE), string, length, 0);
}

Line *RUNTIME(ioBeginInternalFormattedOutput)(char *string, size_t length, FORMAT, SCRATCH, WHERE, Line *it) {
  return to_strings(begin(it, format, format_length, described, HERE), string, length, 0);
}

Line *RUNTIME(ioBeginInternalArrayListOutput)(const Descriptor *strings, SCRATCH, WHERE, Line *it) {
  return to_strings(begin(it, 0, 0, 0, HERE), strings->base, strings->length, strings);
}

Line *RUNTIME(ioBeginInternalArrayFormattedOutput)(const Descriptor *strings, FORMAT, SCRATCH, WHERE, Line *it) {
  return to_strings(begin(it, format, format_length, described, HERE), strings->base, strings->length, strings);
}

/* What a kernel prints comes out when it ends. */
Line *RUNTIME(ioBeginFlush)(int unit, WHERE, Line *it) { return begin(it, 0, 0, 0, HERE)->advances = 0, to_unit(it, unit); }

bool RUNTIME(ioSetAdvance)(Line *line, const char *word, size_t length) { return line->advances = (*word | ' ') == 'y', 1; }

int RUNTIME(ioEndIoStatement)(Line *line) {
  if (line->format.text) next_edit(line, 0);
  if (line->advances) return end_record(line), 0;
  while (line->filled < line->column) set_column(line, line->filled, ' ');
  return print_part(line, ""), 0;
}

bool RUNTIME(ioSetSign)(Line *line, const char *word, size_t length) { return line->format.shows_plus = length > 1 && (word[1] | ' ') == 'l', 1; }

/* With no format, each item is edited as by `G0`. It follows a blank, unless it is a string after a string. */
static Edit edit_for(Line *line, const char *letters) {
  if (!line->format.text) {
    put_many(line, ' ', !(line->follows_string && *letters == 'A'));
    return line->follows_string = *letters == 'A', (Edit){'G', 0, 0, -1, -1};
  }
  Edit edit = next_edit(line, 1);
  while (*letters && *letters != edit.letter) letters++;
  if (!*letters) fail_in_format(line, "an item doesn't suit its edit descriptor");
  return edit;
}

static bool output_integer(Line *line, i64 x, size_t bytes) { return edit_integer(line, edit_for(line, "IGBOZ"), x, bytes), 1; }

static bool output_real(Line *line, double x, int digits) {
  Edit edit = edit_for(line, "FEDGBOZ");
  union { float single; double whole; i64 bits; } raw = {.whole = x};
  if (digits == 7) raw.single = x;
  if (edit.letter == 'B' || edit.letter == 'O' || edit.letter == 'Z') edit_integer(line, edit, raw.bits, digits == 7 ? 4 : 8);
  else if (edit.digits < 0) put_real(line, x, digits);
  else edit_real(line, edit, x);
  return 1;
}

static bool output_complex(Line *line, double re, double im, int digits) {
  if (line->format.text) return output_real(line, re, digits), output_real(line, im, digits);
  line->follows_string = 0;
  return put(line, " (", 2), put_real(line, re, digits), put_letter(line, ','), put_real(line, im, digits), put(line, ")", 1);
}

bool RUNTIME(ioOutputInteger64)(Line *line, i64 x) { return output_integer(line, x, sizeof x); }
bool RUNTIME(ioOutputInteger32)(Line *line, int x) { return output_integer(line, x, sizeof x); }
bool RUNTIME(ioOutputInteger16)(Line *line, short x) { return output_integer(line, x, sizeof x); }
bool RUNTIME(ioOutputInteger8)(Line *line, signed char x) { return output_integer(line, x, sizeof x); }
bool RUNTIME(ioOutputReal32)(Line *line, float x) { return output_real(line, x, 7); }
bool RUNTIME(ioOutputReal64)(Line *line, double x) { return output_real(line, x, 15); }
bool RUNTIME(ioOutputComplex32)(Line *line, float re, float im) { return output_complex(line, re, im, 7); }
bool RUNTIME(ioOutputComplex64)(Line *line, double re, double im) { return output_complex(line, re, im, 15); }
bool RUNTIME(ioOutputLogical)(Line *line, bool x) { return edit_string(line, edit_for(line, "LG"), x ? "T" : "F", 1), 1; }
bool RUNTIME(ioOutputAscii)(Line *line, const char *text, size_t length) { return edit_string(line, edit_for(line, "AG"), text, length), 1; }

bool RUNTIME(ioOutputDescriptor)(Line *line, const Descriptor *array) {
  for (i64 i = 0, all = count(array); i < all; i++) {
    const void *at = element(array, i);
    const float *floats = at;
    const double *doubles = at;
    switch (array->type) {
    case INT8 ... INT64: output_integer(line, integer(array, i), array->length); break;
    case REAL4: RUNTIME(ioOutputReal32)(line, floats[0]); break;
    case REAL8: RUNTIME(ioOutputReal64)(line, doubles[0]); break;
    case COMPLEX4: RUNTIME(ioOutputComplex32)(line, floats[0], floats[1]); break;
    case COMPLEX8: RUNTIME(ioOutputComplex64)(line, doubles[0], doubles[1]); break;
    case CHARACTER: RUNTIME(ioOutputAscii)(line, at, array->length); break;
    case LOGICAL1: case LOGICAL2 ... LOGICAL8: RUNTIME(ioOutputLogical)(line, truth(array, i)); break;
    default: fail("a kernel can't print a value of this type", line->file, line->line);
    }
  }
  return 1;
}

/* The components in order. `procedures` starts with the count of the defined output that is not bound to a type. */
bool RUNTIME(ioOutputDerivedType)(Line *line, const Descriptor *array, const size_t *procedures) {
  Walk walk;
  walk.depth = 0;
  for (i64 i = 0, all = count(array); i < all; i++) {
    enter(&walk, type_of(array, line->file, line->line), element(array, i), 0, 1, 0, line->file, line->line);
    while (walk.depth) {
      Level *level = top(&walk);
      if (level->type->special_kinds & DEFINED_OUTPUT || (procedures && *procedures))
        fail("a kernel can't call a type's defined output", line->file, line->line);
      const Component *component = next_component(level);
      if (!component) {
        next_object(&walk);
      } else if (component->category == OF_DERIVED) {
        enter(&walk, component->derived.base, level->at + component->offset, 0, elements_in(component), 0, line->file, line->line);
      } else {
        Spare part;
        of_type(&part.it, type_code(component->category, component->kind), element_bytes(component), 1);
        part.it.base = level->at + component->offset;
        part.it.dimensions[0] = (Dimension){1, elements_in(component), part.it.length};
        RUNTIME(ioOutputDescriptor)(line, &part.it);
      }
    }
  }
  return 1;
}

/* A device can end the program only as a fault, whatever the code. */
_Noreturn void RUNTIME(StopStatement)(int code, bool error, bool quiet) {
  printf("Fortran %sSTOP in a kernel: code %d\n", error ? "ERROR " : "", code);
  abort();
}

_Noreturn void RUNTIME(StopStatementText)(const char *text, size_t length, bool error, bool quiet) {
  Line line;
  put(begin(&line, 0, 0, 0, 0, 0), "Fortran STOP in a kernel: ", 26), put(&line, text, length), end_record(&line);
  abort();
}

_Noreturn void RUNTIME(Exit)(int code) { RUNTIME(StopStatement)(code, 0, 0); }

_Noreturn void RUNTIME(ReportFatalUserError)(const char *message, WHERE) { fail(message, HERE); }

_Noreturn void RUNTIME(Abort)(void) { abort(); }
