// Threads that allocate, free each other's blocks and throw, while the main thread forks. It prints
// a checksum. With an argument, each thread also leaks for that many rounds of 1 ms.
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace shop
{
struct Order {
    char items[4000] = {1};
};
Order *volatile latest;

__attribute__((noinline)) void take_order(int count)
{
    while (count--)
        latest = new Order; // the C++ leak
}
} // namespace shop

int main(int argc, char **argv)
{
    std::atomic<long> sum{0};
    std::atomic<std::string *> shared{nullptr};
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; t++)
        threads.emplace_back([&] {
            for (int i = 0; i < 50000; i++) {
                delete shared.exchange(new std::string(i % 5000, 'x'));
                try {
                    if (i % 50 == 0)
                        throw std::runtime_error(std::string(i % 999, 'e'));
                } catch (const std::exception &error) {
                    sum += std::string(error.what()).size();
                }
            }
            for (int i = 0; argc > 1 && i < std::stoi(argv[1]); i++, usleep(1000))
                shop::take_order(1 + i % 2);
        });
    for (int i = 0, status; i < 30; i++) {
        if (fork() == 0)
            _exit(std::vector<char>(1 << 22, 3)[i]);
        wait(&status);
        sum += WEXITSTATUS(status);
    }
    for (auto &thread : threads)
        thread.join();
    std::printf("%ld\n", sum.load());
}
