/* install.sh changes this, to see that the embedded kernel follows. */
#define FACTOR 3
