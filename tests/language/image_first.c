/* One of two images of the same kernels in one program. */
#define FERRY_IMAGE first_image
#define ANSWER 1
#include "tests/language/image.fk"
