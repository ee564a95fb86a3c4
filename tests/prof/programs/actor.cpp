// Acts out a script from its arguments, through NVTX's C interface alone.
//
//   prof_actor repeat 3 { push step sleep 1 pop } thread { mark done }
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "compute.hpp"

namespace {

struct actor {
  char** next;
  nvtxDomainHandle_t domain = nullptr;
  nvtxEventAttributes_t attributes{};
  std::vector<nvtxRangeId_t> started{};
  long round = 0;
  std::string text{};

  std::string word() { return *next++; }
  long number() { return std::stol(word()); }
  std::uint32_t natural() { return static_cast<std::uint32_t>(std::stoul(word(), nullptr, 0)); }

  /// A `#` in a name becomes the round of the innermost `repeat`.
  nvtxEventAttributes_t const* event() {
    text = word();
    if (auto const place = text.find('#'); place != std::string::npos) {
      text.replace(place, 1, std::to_string(round));
    }
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = text.c_str();
    return &attributes;
  }

  /// Skips a block in braces, and returns an actor that is at its start.
  actor block() {
    actor inner = *this;
    inner.next = ++next;
    for (int depth = 1; depth > 0; ++next) depth += (**next == '{') - (**next == '}');
    return inner;
  }

  void play();
};

void spin(double microseconds) {
  auto const end =
      std::chrono::steady_clock::now() + std::chrono::duration<double, std::micro>{microseconds};
  while (std::chrono::steady_clock::now() < end) {
  }
}

void spin_randomly(actor&) {
  static std::mt19937 random{7};
  spin(std::lognormal_distribution<>{2.0, 1.5}(random));
}

void repeat(actor& self) {
  long const times = self.number();
  actor inner = self.block();
  char** const first = inner.next;
  for (inner.round = 0; inner.round < times; ++inner.round) {
    inner.next = first;
    inner.play();
  }
  self.started = inner.started;
}

void in_parallel(actor& self) {
  std::vector<std::thread> threads(static_cast<std::size_t>(self.number()));
  actor const inner = self.block();
  for (auto& thread : threads) thread = std::thread{&actor::play, inner};
  for (auto& thread : threads) thread.join();
}

void in_child(actor& self) {
  actor inner = self.block();
  if (fork() == 0) {
    inner.play();
    std::exit(0);
  }
  wait(nullptr);
}

void odd_messages(actor&) {
  nvtxRangePushW(L"wide é\U0001f600");
  nvtxRangePop();
  nvtxRangePushA(nullptr);
  nvtxRangePop();
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringW(nullptr, L"registered");
  event.payloadType = static_cast<std::int32_t>(0xDFBD0009);  // A pointer to a structured payload.
  event.payload.ullValue = 0x1234;
  nvtxRangeEnd(nvtxRangeStartEx(&event));
}

// Prints how often the signal comes within half a second of the first time.
void count_signals(actor& self) {
  static std::sig_atomic_t volatile seen = 0;
  std::signal(static_cast<int>(self.number()), [](int) { seen = seen + 1; });
  std::puts("ready");
  while (seen == 0) usleep(1000);
  std::this_thread::sleep_for(std::chrono::milliseconds{500});
  std::printf("%d\n", seen);
}

// Standard output then holds one byte for each time that this step was reached.
void tally(actor&) {
  if (write(STDOUT_FILENO, ".", 1) != 1) std::abort();
}

void print_peak_memory(actor&) {
  std::ifstream status{"/proc/self/status"};
  for (std::string line; std::getline(status, line);) {
    if (line.rfind("VmHWM:", 0) == 0) std::puts(line.c_str());
  }
}

std::map<std::string, std::function<void(actor&)>> const steps{
    {"push", [](actor& self) { nvtxDomainRangePushEx(self.domain, self.event()); }},
    {"pop", [](actor& self) { nvtxDomainRangePop(self.domain); }},
    {"mark", [](actor& self) { nvtxDomainMarkEx(self.domain, self.event()); }},
    {"start",
     [](actor& self) {
       self.started.push_back(nvtxDomainRangeStartEx(self.domain, self.event()));
     }},
    {"end",
     [](actor& self) {
       nvtxDomainRangeEnd(self.domain, self.started.back());
       self.started.pop_back();
     }},
    {"domain",
     [](actor& self) {
       std::string const name = self.word();
       self.domain = name == "-" ? nullptr : nvtxDomainCreateA(name.c_str());
     }},
    {"payload",
     [](actor& self) {
       self.attributes.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
       self.attributes.payload.dValue = std::stod(self.word());
     }},
    {"category", [](actor& self) { self.attributes.category = self.natural(); }},
    {"name_category",
     [](actor& self) {
       nvtxDomainNameCategoryA(self.domain, self.attributes.category, self.word().c_str());
     }},
    {"color",
     [](actor& self) {
       self.attributes.colorType = NVTX_COLOR_ARGB;
       self.attributes.color = self.natural();
     }},
    {"print_push",
     [](actor& self) { std::printf("%d ", nvtxDomainRangePushEx(self.domain, self.event())); }},
    {"start_registered",
     [](actor& self) {
       nvtxEventAttributes_t event = *self.event();
       event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
       event.message.registered = nvtxDomainRegisterStringA(self.domain, self.text.c_str());
       self.started.push_back(nvtxDomainRangeStartEx(self.domain, &event));
     }},
    {"print_pop", [](actor& self) { std::printf("%d ", nvtxDomainRangePop(self.domain)); }},
    {"name",
     [](actor& self) { nvtxNameOsThreadA(static_cast<unsigned>(gettid()), self.word().c_str()); }},
    {"odd_messages", odd_messages},
    {"sleep", [](actor& self) { usleep(static_cast<unsigned>(self.number()) * 1000); }},
    {"compute", [](actor& self) { compute(self.number()); }},
    {"spin", spin_randomly},
    {"repeat", repeat},
    {"thread",
     [](actor& self) {
       std::thread{&actor::play, self.block()}.join();
     }},
    {"threads", in_parallel},
    {"fork", in_child},
    {"exec", [](actor& self) { execv(*self.next, self.next); }},
    {"ready", [](actor&) { std::puts("ready"); }},
    {"hang", [](actor&) { sleep(120); }},
    {"tally", tally},
    {"raise", [](actor& self) { std::raise(static_cast<int>(self.number())); }},
    {"exit", [](actor& self) { std::exit(static_cast<int>(self.number())); }},
    {"_exit", [](actor& self) { _exit(static_cast<int>(self.number())); }},
    {"count_signals", count_signals},
    {"peak_memory", print_peak_memory},
};

void actor::play() {
  while (*next && **next != '}') steps.at(word())(*this);
}

struct annotated_destructor {
  ~annotated_destructor() {
    if (!std::getenv("ACTOR_RANGE_AT_EXIT")) return;
    nvtxRangePushA("destructor");
    nvtxRangePop();
  }
} const at_exit;

}  // namespace

int main(int, char** argv) {
  rlimit const no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  actor{argv + 1}.play();
}
