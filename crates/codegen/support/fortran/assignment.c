/* Assignment. Each function takes `type` as null where a copy of the bytes will do, so that the rest then folds away. */

static bool same_extents(const Descriptor *to, const Descriptor *from) {
  bool same = 1;
  for (int d = 0; d < from->rank; d++) same &= to->dimensions[d].extent == from->dimensions[d].extent;
  return same;
}

static bool needs_walk(const Type *type) { return has_allocatables(type) || (type && !type->has_no_defined_assignment); }

/* Components keep their memory where they keep their shapes. No other may change in an object that the host will see. */
static APART void assign_object(const Type *type, char *to, const char *from, WHERE) {
  Walk walk;
  walk.depth = 0;
  enter(&walk, type, to, from, 1, 0, HERE);
  while (walk.depth) {
    Level *level = top(&walk);
    if (level->type->special_kinds & (ASSIGNMENTS | FINAL_PROCEDURES)) fail("a kernel can't call a final procedure or a component's defined assignment", HERE);
    const Component *component = next_component(level);
    bool is_nested = component && component->genre == DATA_COMPONENT && needs_walk(component->derived.base);
    if (component && !is_nested && component->genre != ALLOCATABLE_COMPONENT) continue;
    i64 offset = component ? component->offset : level->type->size;
    move(level->at + level->done, level->other + level->done, offset - level->done);
    if (!component) {
      next_object(&walk);
    } else if (is_nested) {
      level->done = offset + elements_in(component) * element_bytes(component);
      enter(&walk, component->derived.base, level->at + offset, level->other + offset, elements_in(component), 0, HERE);
    } else {
      Descriptor *own = (Descriptor *)(level->at + offset);
      const Descriptor *given = (const Descriptor *)(level->other + offset);
      level->done = offset + descriptor_bytes(given);
      const Type *inner = given->base ? type_in(component, given, HERE) : 0, *old = own->base ? type_in(component, own, HERE) : 0;
      if (own->base && given->base && own->length == given->length && own->type == given->type && old == inner && same_extents(own, given)) {
        for (int d = 0; d < own->rank; d++)
          if (own->dimensions[d].lower != given->dimensions[d].lower) own->dimensions[d].lower = given->dimensions[d].lower;
        if (needs_walk(inner)) enter(&walk, inner, own->base, given->base, count(own), 0, HERE);
        else move(own->base, given->base, count(own) * own->length);
      } else if (own->base || given->base) {
        if (!__gangway_is_own(own)) fail("an assignment in a kernel can't allocate, free or reshape a component of the host's data", HERE);
        if (own->base) release(own, old, 1, HERE);
        move(own, given, descriptor_bytes(given));
        if (!given->base) continue;
        allocate(own, HERE);
        move(own->base, given->base, count(own) * own->length);
        separate(inner, own->base, count(own), HERE);
      }
    }
  }
}

/* Into an element that holds nothing yet. */
static FOLDED void construct(const Descriptor *array, char *to, const char *from, size_t length, const Type *type, WHERE) {
  if (is_string(array) && length != array->length) return move_string(to, array->length, from, length, width(array));
  move(to, from, array->length);
  if (type) separate(type, to, 1, HERE);
}

static FOLDED void fill(const Descriptor *to, const Descriptor *from, const Type *type, WHERE) {
  for (i64 i = 0, all = count(to); i < all; i++) construct(to, element(to, i), element(from, i), from->length, type, HERE);
}

static bool overlap(const Descriptor *left, const Descriptor *right) {
  char *ends[2][2];
  for (int side = 0; side < 2; side++) {
    const Descriptor *array = side ? right : left;
    ends[side][0] = array->base, ends[side][1] = array->base + array->length;
    for (int d = 0; d < array->rank; d++) {
      i64 reach = (array->dimensions[d].extent - 1) * array->dimensions[d].stride;
      ends[side][reach > 0] += reach;
    }
  }
  return ends[0][0] < ends[1][1] && ends[1][0] < ends[0][1];
}

/* Both have the same shape, or `from` is a scalar. */
static FOLDED void overwrite(const Descriptor *to, const Descriptor *from, const Type *type, WHERE) {
  i64 all = count(to), given = count(from);
  /* Interleaved sections, such as two rows, overlap only in their extents; but telling that costs more than a copy. An object of
   * the kernel's own may be assigned from one of its components. */
  bool saves = all > 0 && (overlap(to, from) || (type && __gangway_is_own(to->base)));
  char *saved = saves ? reserve(given * from->length, HERE) : 0;
  for (i64 i = 0; saves && i < given; i++) construct(from, saved + i * from->length, element(from, i), from->length, type, HERE);
  for (i64 i = 0; i < all; i++) {
    const char *source = saves ? saved + (from->rank ? i : 0) * from->length : element(from, i);
    if (type) assign_object(type, element(to, i), source, HERE);
    else construct(to, element(to, i), source, from->length, 0, HERE);
  }
  if (type && saves) destroy(type, saved, given, 0, HERE);
  if (saves) free(saved);
}

/* What an allocatable takes over from the value, besides its shape. */
enum { NO_MORE, ITS_LENGTH, ITS_TYPE };

static FOLDED void assign(Descriptor *to, const Descriptor *from, int taken, const Type *type, const Type *old, WHERE) {
  bool is_allocatable = to->attribute == ALLOCATABLE, takes_type = is_allocatable && taken == ITS_TYPE;
  bool takes_length = takes_type || (is_allocatable && taken == ITS_LENGTH && is_string(to));
  bool conforms = to->base && same_extents(to, from) && (!takes_length || to->length == from->length);
  if (conforms && (!takes_type || (to->type == from->type && old == type))) return overwrite(to, from, type, HERE);
  if (!is_allocatable && count(to) == 0 && count(from) <= !from->rank) return;
  if (!is_allocatable || (to->base && !__gangway_is_own(to->base)))
    fail("an assignment in a kernel can't change an array's shape or a string's length", HERE);
  /* The value may lie in the old memory. */
  char *before = to->base;
  i64 objects = before ? count(to) : 0;
  if (takes_length) to->length = from->length;
  if (takes_type) to->type = from->type, describe(to, description(from));
  for (int d = 0; d < from->rank; d++) to->dimensions[d] = from->dimensions[d];
  allocate(to, HERE);
  fill(to, from, type, HERE);
  if (old) destroy(old, before, objects, 1, HERE);
  if (before) free(before);
}

void RUNTIME(Assign)(Descriptor *to, const Descriptor *from, WHERE) { assign(to, from, ITS_LENGTH, 0, 0, HERE); }
void RUNTIME(AssignTemporary)(Descriptor *to, const Descriptor *from, WHERE) { RUNTIME(Assign)(to, from, HERE); }
void RUNTIME(AssignExplicitLengthCharacter)(Descriptor *to, const Descriptor *from, WHERE) { assign(to, from, NO_MORE, 0, 0, HERE); }

static APART void assign_deeply(Descriptor *to, const Descriptor *from, int taken, const Type *type, const Type *old, WHERE) {
  assign(to, from, taken, type, old, HERE);
}

static const Type *common_type(const Descriptor *to, const Descriptor *from, WHERE) {
  return known_type(to) ? known_type(to) : to->length == from->length ? type_of(from, HERE) : type_of(to, HERE);
}

/* The compiler calls these two in place of the first two, where the type may have allocatable components. */
void __gangway_deep_FortranAAssign(Descriptor *to, const Descriptor *from, WHERE) {
  const Type *type = common_type(to, from, HERE);
  if (type && type->special_kinds & FINAL_PROCEDURES) fail("a kernel can't call a final procedure", HERE);
  assign_deeply(to, from, ITS_LENGTH, type, type, HERE);
}

void __gangway_deep_FortranAAssignTemporary(Descriptor *to, const Descriptor *from, WHERE) {
  if (to->base) fill(to, from, common_type(to, from, HERE), HERE);
  else assign_deeply(to, from, ITS_TYPE, common_type(to, from, HERE), 0, HERE);
}

void RUNTIME(AssignPolymorphic)(Descriptor *to, const Descriptor *from, WHERE) {
  assign_deeply(to, from, ITS_TYPE, type_of(from, HERE), to->base ? type_of(to, HERE) : 0, HERE);
}

/* The temporary shares the variable's components. */
void RUNTIME(CopyInAssign)(Descriptor *temporary, const Descriptor *variable, WHERE) {
  like(temporary, variable, variable->rank);
  for (int d = 0; d < variable->rank; d++) temporary->dimensions[d] = variable->dimensions[d];
  allocate(temporary, HERE);
  fill(temporary, variable, 0, HERE);
}

void RUNTIME(CopyOutAssign)(Descriptor *variable, Descriptor *temporary, WHERE) {
  if (variable) fill(variable, temporary, 0, HERE);
  free(temporary->base);
  temporary->base = 0;
}
