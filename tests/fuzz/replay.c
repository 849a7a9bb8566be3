/* Runs a fuzz target on the given files, without libFuzzer. */
#include <stdio.h>

#include "libutil/file.h"
#include "tests/fuzz/targets.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		size_t size;
		UT_AUTO char *data = ut_load(argv[i], &size);
		if (!data) {
			perror(argv[i]);
			return 1;
		}
		LLVMFuzzerTestOneInput((const uint8_t *)data, size);
	}
	printf("%d replayed\n", argc - 1);
	return 0;
}
