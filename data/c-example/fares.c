/* The fare in cents, or -1 for a trip that is none. */
int fare(int zones, int age, int hour) {
    if (zones < 1)
        return -1;
    int cents = 200 * zones;
#ifdef CHILD
    if (age < 12)
        cents /= 2;
#endif
#ifdef NIGHT
    if (hour >= 22)
        cents += 100;
#endif
#ifdef CAP
    if (cents > 1000)
        cents = 1000;
#endif
    return cents;
}
