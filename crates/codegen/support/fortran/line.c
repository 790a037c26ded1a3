/* The record that an output statement is writing. It is printed whole, so that threads don't break into each other's. */

enum { LINE_BYTES = 512, MOST_GROUPS = 6 };

/* Where a formatted statement is in its format, and the modes that it has set. */
typedef struct {
  const char *text;
  int length, at;
  /* The open parentheses, each with where its items start and the repeats that it has left. */
  struct { int start, left; } groups[MOST_GROUPS];
  int depth, reversion;
  /* The edit descriptor of data that is being repeated. */
  int repeated, repeats_left;
  int scale;
  bool shows_plus, has_data;
} Format;

/* The compiler gives each statement one of these on the stack. The heap would not last for all of a GPU's threads. */
typedef struct {
  /* Of an internal file: the record, its length, and how many follow it. */
  char *record;
  i64 room, records_left, stride;
  /* The next column, the columns that have been set, and those of them that have been printed. All count from 0. */
  i64 column, filled, printed;
  bool advances, follows_string;
  Format format;
  const char *file;
  int line;
  char text[LINE_BYTES];
} Line;

_Static_assert(sizeof(Line) <= LINE_STATE_BYTES, "the compiler reserves less");

static void print_part(Line *line, const char *end) {
  line->text[line->filled - line->printed] = 0, line->printed = line->filled;
  printf("%s%s", line->text, end);
}

static void set_column(Line *line, i64 column, char letter) {
  if (line->record) {
    if (column >= line->room) fail("a `write` in a kernel goes past the end of its string", line->file, line->line);
    line->record[column] = letter;
  } else {
    if (column - line->printed == LINE_BYTES - 1) print_part(line, "");
    if (column >= line->printed) line->text[column - line->printed] = letter;
  }
  if (column == line->filled) line->filled++;
}

static APART void put_letter(Line *line, char letter) {
  while (line->filled < line->column) set_column(line, line->filled, ' ');
  set_column(line, line->column++, letter);
}

static bool put(Line *line, const char *text, size_t length) {
  for (size_t at = 0; at < length; at++) put_letter(line, text[at]);
  return 1;
}

static void put_many(Line *line, char letter, i64 times) {
  while (times-- > 0) put_letter(line, letter);
}

static APART void end_record(Line *line) {
  if (line->record) {
    while (line->filled < line->room) set_column(line, line->filled, ' ');
    if (line->records_left-- > 0) line->record += line->stride;
    else line->room = 0;
  } else {
    print_part(line, "\n");
  }
  line->column = line->filled = line->printed = 0;
}
