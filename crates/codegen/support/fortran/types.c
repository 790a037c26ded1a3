/* Derived types: default values, and the copying and freeing of allocatable components. All follow flang's descriptions of the types. */

typedef struct Type Type;
#define POINTER_TO(Target, rank, addendum) struct { const Target *base; char header[16]; Dimension dimensions[rank]; char rest[addendum]; }

typedef struct { char genre[8]; i64 value; } Parameter;

typedef struct {
  POINTER_TO(char, 0, 0) name;
  unsigned char genre, category, kind, rank;
  i64 offset;
  Parameter characters;
  POINTER_TO(Type, 0, ADDENDUM_BYTES) derived;
  POINTER_TO(Parameter, 1, ADDENDUM_BYTES) lengths;
  POINTER_TO(Parameter, 2, ADDENDUM_BYTES) bounds;
  const char *initial;
} Component;

typedef struct { POINTER_TO(char, 0, 0) name; i64 offset; const void *initial; } ProcedurePointer;

struct Type {
  char bindings_and_name[TYPE_SIZE_OFFSET];
  i64 size;
  char parameters[COMPONENTS_OFFSET - TYPE_SIZE_OFFSET - sizeof(i64)];
  POINTER_TO(Component, 1, ADDENDUM_BYTES) components;
  POINTER_TO(ProcedurePointer, 1, ADDENDUM_BYTES) procedures;
  POINTER_TO(char, 1, ADDENDUM_BYTES) specials;
  int special_kinds;
  bool has_parent, needs_no_initialisation, needs_no_destruction, needs_no_finalisation, has_no_defined_assignment;
};

enum { DATA_COMPONENT = 1, POINTER_COMPONENT, ALLOCATABLE_COMPONENT };

/* Among a type's `special_kinds`. */
enum { ASSIGNMENTS = 6, DEFINED_OUTPUT = 1 << 5, FINAL_PROCEDURES = -1 << 7 };

/* A kernel has its own copy of each description that it names, and can't read the host's. The compiler writes these functions. */
bool __gangway_has_description(const void *address), __gangway_starts_associated(const Type *type);

static const Type *known_type(const Descriptor *it) { return __gangway_has_description(description(it)) ? description(it) : 0; }

static _Noreturn void fail_on_type(WHERE) { fail("a kernel can't tell the dynamic type of an object that the host has made", HERE); }

/* Null for an intrinsic type. */
static const Type *type_of(const Descriptor *it, WHERE) {
  if (description(it) && !known_type(it)) fail_on_type(HERE);
  return description(it);
}

/* What is no larger than its declared type has no more components. */
static const Type *type_in(const Component *component, const Descriptor *it, WHERE) {
  const Type *declared = component->derived.base;
  return !known_type(it) && declared && declared->size == it->length ? declared : type_of(it, HERE);
}

static i64 elements_in(const Component *component) {
  i64 all = 1;
  for (int d = 0; d < component->rank; d++) {
    i64 extent = component->bounds.base[2 * d + 1].value - component->bounds.base[2 * d].value + 1;
    all *= extent < 0 ? 0 : extent;
  }
  return all;
}

static size_t element_bytes(const Component *component) {
  int kind = component->kind, real = kind == 3 ? 2 : kind == 10 ? 16 : kind;
  switch (component->category) {
  case OF_DERIVED: return component->derived.base ? component->derived.base->size : 0;
  case OF_CHARACTERS: return kind * component->characters.value;
  case OF_COMPLEXES: return 2 * real;
  default: return real;
  }
}

/* A walk visits the components of objects that lie one after another. It goes into a component only when told to. */
enum { MOST_DEPTH = 12 };

typedef struct {
  const Type *type;
  /* The object, and another of its type that the walk takes along. */
  char *at;
  const char *other;
  /* Of the objects, with this one. */
  i64 left;
  int next_component;
  /* The bytes of the object that an assignment has dealt with. */
  i64 done;
  /* What to free after the last object. */
  void *block;
} Level;

typedef struct { int depth; Level levels[MOST_DEPTH]; } Walk;

static void enter(Walk *walk, const Type *type, char *at, const char *other, i64 objects, void *block, WHERE) {
  if (!objects) return free(block);
  if (walk->depth == MOST_DEPTH) fail("a kernel can follow components only 12 deep", HERE);
  walk->levels[walk->depth++] = (Level){type, at, other, objects, 0, 0, block};
}

static Level *top(Walk *walk) { return &walk->levels[walk->depth - 1]; }

/* Null at the end of an object. */
static const Component *next_component(Level *level) {
  const Type *type = level->type;
  return type->components.base && level->next_component < type->components.dimensions[0].extent ? &type->components.base[level->next_component++] : 0;
}

static void next_object(Walk *walk) {
  Level *level = top(walk);
  level->at += level->type->size, level->other += level->type->size, level->next_component = level->done = 0;
  if (--level->left == 0) walk->depth--, free(level->block);
}

static bool has_allocatables(const Type *type) { return type && !type->needs_no_destruction; }

static void nullify(Descriptor *it, const Component *component) {
  of_type(it, type_code(component->category, component->kind), element_bytes(component), component->rank);
  if (component->genre == POINTER_COMPONENT) it->attribute = POINTER;
  if (component->category == OF_DERIVED) it->extra = HAS_ADDENDUM, it->type = component->derived.base ? DERIVED : ANY_TYPE;
  for (int d = 0; d < it->rank; d++) shape(it, d, 0);
  describe(it, component->derived.base);
}

static APART void initialise(const Type *type, char *at, i64 objects, WHERE) {
  Walk walk;
  walk.depth = 0;
  if (type && !type->needs_no_initialisation) enter(&walk, type, at, at, objects, 0, HERE);
  while (walk.depth) {
    Level *level = top(&walk);
    const Component *component = next_component(level);
    if (!component) {
      if (__gangway_starts_associated(level->type)) fail("a kernel can't give a pointer component its initial target", HERE);
      for (i64 i = 0; level->type->procedures.base && i < level->type->procedures.dimensions[0].extent; i++)
        *(void **)(level->at + level->type->procedures.base[i].offset) = 0;
      next_object(&walk);
      continue;
    }
    char *place = level->at + component->offset;
    if (component->genre != DATA_COMPONENT) nullify((Descriptor *)place, component);
    else if (component->initial) move(place, component->initial, elements_in(component) * element_bytes(component));
    else if (component->derived.base && !component->derived.base->needs_no_initialisation)
      enter(&walk, component->derived.base, place, place, elements_in(component), 0, HERE);
  }
}

/* Gives objects whose bytes have just been copied allocatable components of their own. */
static APART void separate(const Type *type, char *at, i64 objects, WHERE) {
  Walk walk;
  walk.depth = 0;
  if (has_allocatables(type)) enter(&walk, type, at, at, objects, 0, HERE);
  while (walk.depth) {
    const Component *component = next_component(top(&walk));
    char *place = component ? top(&walk)->at + component->offset : 0;
    Descriptor *it = (Descriptor *)place;
    if (!component) {
      next_object(&walk);
    } else if (component->genre == ALLOCATABLE_COMPONENT && it->base) {
      const char *shared = it->base;
      const Type *inner = type_in(component, it, HERE);
      allocate(it, HERE);
      move(it->base, shared, count(it) * it->length);
      if (has_allocatables(inner)) enter(&walk, inner, it->base, it->base, count(it), 0, HERE);
    } else if (component->genre == DATA_COMPONENT && has_allocatables(component->derived.base)) {
      enter(&walk, component->derived.base, place, place, elements_in(component), 0, HERE);
    }
  }
}

static const char NOT_OWN[] = "a kernel can't free what the host has allocated, or change its shape";

/* Frees the allocatable components. */
static APART void destroy(const Type *type, char *at, i64 objects, bool finalises, WHERE) {
  Walk walk;
  walk.depth = 0;
  if (has_allocatables(type)) enter(&walk, type, at, at, objects, 0, HERE);
  while (walk.depth) {
    if (finalises && top(&walk)->type->special_kinds & FINAL_PROCEDURES) fail("a kernel can't call a final procedure", HERE);
    const Component *component = next_component(top(&walk));
    char *place = component ? top(&walk)->at + component->offset : 0;
    Descriptor *it = (Descriptor *)place;
    if (!component) {
      next_object(&walk);
    } else if (component->genre == ALLOCATABLE_COMPONENT && it->base) {
      if (!__gangway_is_own(it->base)) fail(NOT_OWN, HERE);
      const Type *inner = type_in(component, it, HERE);
      enter(&walk, inner, it->base, it->base, has_allocatables(inner) ? count(it) : 0, it->base, HERE);
      it->base = 0;
    } else if (component->genre == DATA_COMPONENT && has_allocatables(component->derived.base)) {
      enter(&walk, component->derived.base, place, place, elements_in(component), 0, HERE);
    }
  }
}

static void release(Descriptor *it, const Type *type, bool finalises, WHERE) {
  if (!__gangway_is_own(it->base)) fail(NOT_OWN, HERE);
  destroy(type, it->base, count(it), finalises, HERE);
  free(it->base);
  it->base = 0;
}

void RUNTIME(Initialize)(const Descriptor *objects, WHERE) {
  for (i64 i = 0, all = count(objects); i < all; i++) initialise(type_of(objects, HERE), element(objects, i), 1, HERE);
}

static void destroy_each(const Descriptor *objects, bool finalises) {
  for (i64 i = 0, all = objects->base ? count(objects) : 0; i < all; i++) destroy(type_of(objects, 0, 0), element(objects, i), 1, finalises, 0, 0);
}

void RUNTIME(Destroy)(const Descriptor *objects) { destroy_each(objects, 1); }
void RUNTIME(DestroyWithoutFinalization)(const Descriptor *objects) { destroy_each(objects, 0); }

static bool extends(const Type *type, const Type *base) {
  while (type && type != base) type = type->has_parent ? type->components.base->derived.base : 0;
  return type;
}

bool RUNTIME(ClassIs)(const Descriptor *object, const Type *base) { return extends(type_of(object, 0, 0), base); }

bool RUNTIME(SameTypeAs)(const Descriptor *one, const Descriptor *other) {
  if (one->type != DERIVED || other->type != DERIVED) return one->type == other->type && one->type != ANY_TYPE;
  return description(one) == description(other) || type_of(one, 0, 0) == type_of(other, 0, 0);
}

bool RUNTIME(ExtendsTypeOf)(const Descriptor *object, const Descriptor *mold) {
  if (mold->type == ANY_TYPE) return 1;
  return object->type == DERIVED && mold->type == DERIVED ? extends(type_of(object, 0, 0), type_of(mold, 0, 0)) : object->type == mold->type;
}
