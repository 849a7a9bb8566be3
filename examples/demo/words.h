#ifndef WORDS_H
#define WORDS_H

#include <stddef.h>

void words_split(const char *text, void (*visit)(const char *word, size_t length));
int words_fold_case(int letter);

#endif
