/* Just enough of a C library for bank.c on x86-64, so that its recording needs no other binary. */
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { MOST_THREADS = 8, STACK_SIZE = 16384, FREE = 0, TAKEN, CONTENDED };

static struct thread {
	_Alignas(16) char stack[STACK_SIZE];
	void *(*run)(void *);
	atomic_int tid; /* until it ends */
} threads[MOST_THREADS];

static inline __attribute__((always_inline)) long call_kernel(long number, long first, long second,
							      long third)
{
	register long fourth __asm__("r10") = 0;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(first), "S"(second), "d"(third), "r"(fourth)
			 : "rcx", "r11", "memory");
	return number;
}

int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	int state = FREE;
	if (!atomic_compare_exchange_strong((atomic_int *)mutex, &state, TAKEN))
		while (atomic_exchange((atomic_int *)mutex, CONTENDED) != FREE)
			call_kernel(SYS_futex, (long)mutex, FUTEX_WAIT, CONTENDED);
	return 0;
}

int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	if (atomic_exchange((atomic_int *)mutex, FREE) == CONTENDED)
		call_kernel(SYS_futex, (long)mutex, FUTEX_WAKE, 1);
	return 0;
}

int nanosleep(const struct timespec *time, struct timespec *left)
{
	return (int)call_kernel(SYS_nanosleep, (long)time, (long)left, 0);
}

pthread_t pthread_self(void)
{
	return 0;
}

int pthread_setname_np(pthread_t thread, const char *name)
{
	return (int)call_kernel(SYS_prctl, PR_SET_NAME, (long)name, (long)thread);
}

static __attribute__((used)) void start_thread(struct thread *thread)
{
	thread->run(NULL);
	call_kernel(SYS_exit, 0, 0, 0);
}

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	enum { SHARED = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD };
	static pthread_t count;
	struct thread *thread = &threads[ *id = count++];
	thread->run = run;
	register atomic_int *cleared __asm__("r10") = &thread->tid;
	long result = SYS_clone;
	__asm__ volatile("syscall; test %%eax, %%eax; jnz 1f; xor %%ebp, %%ebp; mov %%rbx, %%rdi; push "
			 "%%rbp; jmp start_thread; 1:"
			 : "+a"(result)
			 : "D"(SHARED | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID),
			   "S"(thread->stack + STACK_SIZE), "d"(cleared), "r"(cleared), "b"(thread)
			 : "rcx", "r11", "memory");
	return result < 0 || attributes || argument;
}

int pthread_join(pthread_t id, void **result)
{
	for (int tid; (tid = threads[id].tid);)
		call_kernel(SYS_futex, (long)&threads[id].tid, FUTEX_WAIT, tid);
	return result != NULL;
}

int main(void);

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker wants this name. */
void _start(void)
{
	call_kernel(SYS_exit_group, main(), 0, 0);
}
