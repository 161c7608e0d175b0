/* One of two images of the same kernels in one program. */
#define FERRY_IMAGE second_image
#define ANSWER 2
#include "tests/language/image.fk"
