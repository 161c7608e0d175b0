/* Making one self-contained text of a source, its includes and its defines. */
#ifndef FERRY_CORE_PROGRAM_FLATTEN_H
#define FERRY_CORE_PROGRAM_FLATTEN_H

#include <ferry.h>

enum { SOURCE_MAX_BYTES = 16 << 20 };

/* Flattens `source`, or the file `name` if that is NULL, with the options' defines and include
 * paths. The caller frees `flat`. */
ferry_status flatten(const char *name, const char *source, const ferry_program_options *options,
                     char **flat);

#endif
