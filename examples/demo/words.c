#include "words.h"

static size_t word_length(const char *text)
{
	size_t length = 0;
	while (text[length] && text[length] != ' ')
		length++;
	return length;
}

void words_split(const char *text, void (*visit)(const char *word, size_t length))
{
	while (*text) {
		size_t length = word_length(text);
		if (length)
			visit(text, length);
		text += length ? length : 1;
	}
}

int words_fold_case(int letter)
{
	return letter >= 'A' && letter <= 'Z' ? letter + 'a' - 'A' : letter;
}
