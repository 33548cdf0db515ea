/* The smallest importer: host LIBRARY SCRIPT RESULT [LIBRARY SCRIPT RESULT ...] */

#include "importer.h"

int main(int count, char **words) {
    REQUIRE(count > 1 && count % 3 == 1);
    for (int i = 1; i < count; i += 3) {
        Fmu fmu = load(words[i]);
        replay(&fmu, words[i + 1], words[i + 2]);
        unload(&fmu);
    }
    return 0;
}
