/* A user's program, valid as C and as C++. */
#include "scale.fk.h"

#include <ferry.h>
#include <stdio.h>

int main(void)
{
    int x[] = {1, 2};
    ferry_program *program = NULL;
    ferry_kernel *scale = NULL;
    FERRY_OR_EXIT(ferry_program_create(scale_source, NULL, &program));
    FERRY_OR_EXIT(ferry_program_kernel(program, "scale", &scale));
    FERRY_OR_EXIT(FERRY_LAUNCH(FERRY_SYNC, scale, ferry_range1(0, 2), FERRY_ARRAY(x, 2)));
    ferry_program_release(program);
    printf("%d %d\n", x[0], x[1]);
    return 0;
}
