/* ferry embed alone, for this build: it needs no backend, so kernel headers do not wait for one. */
#include "tools/command.h"

int main(int count, char **arguments)
{
    return finish_output(command_embed(count, arguments));
}
