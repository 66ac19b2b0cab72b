#include <stdlib.h>

int fare(int zones, int age, int hour);

/* A trip has a fare exactly if it has a zone, and never a dearer one than 300 cents a zone. */
int main(int count, char **words) {
    int zones = atoi(words[1]), cents = fare(zones, atoi(words[2]), atoi(words[3]));
    return !(count == 4 && (cents > 0) == (zones > 0) && cents <= 300 * zones);
}
