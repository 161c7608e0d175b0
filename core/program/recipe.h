/* All that a program is built from, copied from the caller. Constant once made. */
#ifndef FERRY_CORE_PROGRAM_RECIPE_H
#define FERRY_CORE_PROGRAM_RECIPE_H

#include "backends/backend.h"

struct recipe {
    char *name;
    char *text;
    ferry_stand_in *stand_ins; /* their strings follow them, in the same allocation */
    size_t stand_in_count;
    const ferry_image *image;
};

/* Fills a zeroed recipe from a string, or else from the file `path`. Clear it even on failure. */
ferry_status recipe_make(const char *source, const char *path, const ferry_program_options *options,
                         struct recipe *recipe);
void recipe_clear(struct recipe *recipe);

/* The stand-in that a backend runs for a kernel, or NULL. */
const ferry_stand_in *recipe_stand_in(const struct recipe *recipe, const struct backend *backend,
                                      const char *kernel);

#endif
