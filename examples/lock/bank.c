/* Four tellers share one ledger. Whoever audits it holds its lock while the disk answers. */
#include <pthread.h>
#include <time.h>

enum { TELLERS = 4, CUSTOMERS = 12 };

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static volatile long balance;

static void count_coins(void)
{
	for (long i = 0; i < 1000000; i++)
		balance = balance ^ i;
}

static void deposit(void)
{
	pthread_mutex_lock(&ledger);
	balance = balance + 1;
	pthread_mutex_unlock(&ledger);
}

static void write_report(void)
{
	nanosleep(&(struct timespec){0, 20000000}, NULL);
}

static void audit(void)
{
	pthread_mutex_lock(&ledger);
	write_report();
	pthread_mutex_unlock(&ledger);
}

static void *teller(void *unused)
{
	pthread_setname_np(pthread_self(), "teller");
	for (int i = 0; i < CUSTOMERS; i++) {
		count_coins();
		deposit();
	}
	return unused;
}

static void *auditor(void *unused)
{
	pthread_setname_np(pthread_self(), "auditor");
	for (int i = 0; i < CUSTOMERS; i++) {
		audit();
		count_coins();
	}
	return unused;
}

int main(void)
{
	pthread_t threads[TELLERS + 1];
	for (int i = 0; i <= TELLERS; i++)
		pthread_create(&threads[i], NULL, i ? teller : auditor, NULL);
	for (int i = 0; i <= TELLERS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
