/* Sixteen threads pass a baton around a ring of pipes, from many depths of the stack, for a million switches.
 */
#include <pthread.h>
#include <stddef.h>
#include <unistd.h>

enum { THREADS = 16, ROUNDS = 62500, DEPTHS = 24 };

static int pipes[THREADS][2];

[[gnu::noinline]] static int pass_baton(const int *from, const int *to, unsigned depth)
{
	char baton;
	if (depth)
		return pass_baton(from, to, depth - 1) + 1;
	return read(from[0], &baton, 1) == 1 && write(to[1], &baton, 1) == 1;
}

static void *run(void *own)
{
	ptrdiff_t number = (int (*)[2])own - pipes;
	for (unsigned round = 0; round < ROUNDS; round++)
		pass_baton(own, pipes[(number + 1) % THREADS], round * 7 % DEPTHS);
	return nullptr;
}

int main(void)
{
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		if (pipe(pipes[i]))
			return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], nullptr, run, pipes[i]);
	if (write(pipes[0][1], "!", 1) != 1)
		return 1;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], nullptr);
	return 0;
}
