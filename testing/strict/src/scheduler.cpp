#include "scheduler.hpp"

#include <algorithm>
#include <span>
#include <thread>
#include <utility>

#include "callbacks.hpp"
#include "models.hpp"

namespace clferry::strict {
namespace {

// Two, so that copies go on beside a long kernel.
constexpr int kWorkers = 2;
constexpr std::chrono::milliseconds kDeferral{50};
// Lets the next few commands gather, instead of waking a worker for each.
constexpr std::chrono::microseconds kIdleWait{20};

bool is_kernel(const std::shared_ptr<Event>& command) {
  return command->type == CL_COMMAND_NDRANGE_KERNEL;
}

bool is_host_transfer(const std::shared_ptr<Event>& command) {
  constexpr std::array<cl_command_type, 6> kTypes{
      CL_COMMAND_READ_BUFFER,  CL_COMMAND_READ_BUFFER_RECT,  CL_COMMAND_READ_IMAGE,
      CL_COMMAND_WRITE_BUFFER, CL_COMMAND_WRITE_BUFFER_RECT, CL_COMMAND_WRITE_IMAGE};
  return std::find(kTypes.begin(), kTypes.end(), command->type) != kTypes.end();
}

std::vector<std::shared_ptr<Event>> wait_list_of(const Enqueue& call, const Queue& queue) {
  require((call.wait_count == 0) == (call.wait_list == nullptr), CL_INVALID_EVENT_WAIT_LIST);
  std::vector<std::shared_ptr<Event>> events;
  for (cl_event handle : std::span(call.wait_list, call.wait_count)) {
    events.push_back(lookup<Event>(handle, CL_INVALID_EVENT_WAIT_LIST));
    require(events.back()->context == queue.context, CL_INVALID_CONTEXT);
  }
  return events;
}

bool commit_all(const std::vector<Use>& uses) {
  return std::all_of(uses.begin(), uses.end(),
                     [](const Use& use) { return use.memory->storage->commit(); });
}

void note_uses(const Event& command) {
  for (const Use& use : command.work.uses) {
    if (use.access == Access::write) use.memory->storage->newer_than_host = true;
    if (!use.memory->mapped_against(use.access)) continue;
    driver().report(Rule::mapped_buffer_used,
                    "the command of " + std::string(command.call) + " ran on an object of " +
                        std::to_string(use.memory->extent.bytes()) + " bytes that is mapped");
  }
}

}  // namespace

std::shared_ptr<Event> Scheduler::enqueue(const Enqueue& call, Work work) {
  const auto queue = lookup<Queue>(call.queue);
  const auto wait_list = wait_list_of(call, *queue);
  for (const Use& use : work.uses) {
    require(use.memory->context == queue->context, CL_INVALID_CONTEXT);
  }
  if (driver().settings.commit != Commit::at_first_execution) {
    require(commit_all(work.uses), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }

  auto command = std::make_shared<Event>();
  command->type = work.type;
  command->context = queue->context;
  command->queue = queue;
  command->work = std::move(work);
  for (const auto& awaited : wait_list) {
    if (awaited->status == CL_QUEUED && awaited->queue != queue) {
      driver().report(Rule::unflushed_wait, std::string(command->call) + " waits for an event of " +
                                                awaited->call + " whose queue was not flushed");
      flush(*awaited->queue);
    }
    depend(command, *awaited, true);
  }
  order_in_queue(command, !wait_list.empty());

  if (call.blocking != CL_FALSE) {
    wait(*command);
    require_success(command->status);
  }
  if (call.event != nullptr) *call.event = give_to_caller(command);
  return command;
}

void Scheduler::depend(const std::shared_ptr<Event>& command, Event& prerequisite,
                       bool through_wait_list) {
  if (prerequisite.ended()) {
    if (through_wait_list && prerequisite.status < 0) command->prerequisite_failed = true;
    return;
  }
  ++command->blockers;
  prerequisite.dependants.push_back({command, through_wait_list});
  stop_deferring(prerequisite);
}

void Scheduler::order_in_queue(const std::shared_ptr<Event>& command, bool has_wait_list) {
  Queue& queue = *command->queue;
  const bool is_barrier = command->type == CL_COMMAND_BARRIER;
  if ((queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) {
    if (!queue.pending.empty()) depend(command, *queue.pending.back(), false);
  } else if ((is_barrier || command->type == CL_COMMAND_MARKER) && !has_wait_list) {
    for (const auto& earlier : queue.pending) depend(command, *earlier, false);
  } else if (const auto barrier = queue.last_barrier.lock()) {
    depend(command, *barrier, false);
  }
  if (is_barrier) queue.last_barrier = command;
  command->place_in_queue = queue.pending.insert(queue.pending.end(), command);
  queue.unflushed.push_back(command);
}

void Scheduler::flush(Queue& queue) {
  if (std::any_of(queue.unflushed.begin(), queue.unflushed.end(), is_host_transfer) &&
      std::exchange(last_transfer_queue_, &queue) == &queue) {
    ++driver().counters.link_stalls;
  }
  for (const auto& command : std::exchange(queue.unflushed, {})) {
    command->not_before = command->is_deferred ? Clock::now() + kDeferral : driver().late();
    command->advance(CL_SUBMITTED);
    unblock(command);
  }
}

void Scheduler::unblock(const std::shared_ptr<Event>& command) {
  if (--command->blockers != 0) return;
  if (traits().freezes_with_two_queues) freeze_if_second_queue(*command);
  ready_.push_back(command);
  if (!std::exchange(started_, true)) {
    for (int i = 0; i < kWorkers; ++i) std::thread([this] { work_forever(); }).detach();
  }
  // A wake-up costs more than most commands.
  if (awake_workers_ == 0) work_arrived_.notify_one();
}

void Scheduler::freeze_if_second_queue(const Event& command) {
  const auto competes = [&](const std::shared_ptr<Event>& other) {
    return other->work.run && other->context == command.context && other->queue != command.queue;
  };
  if (frozen_until_ || !command.work.run) return;
  for (const auto* busy : {&ready_, &running_}) {
    const auto other = std::find_if(busy->begin(), busy->end(), competes);
    if (other == busy->end()) continue;
    frozen_until_ = Clock::now() + driver().settings.timeout;
    driver().report(Rule::two_busy_queues, "the device froze: two queues are busy at once, with " +
                                               std::string((*other)->call) + " and " +
                                               command.call);
    return;
  }
}

void Scheduler::stop_deferring(Event& command) {
  if (!std::exchange(command.is_deferred, false)) return;
  command.not_before = driver().late();
  work_arrived_.notify_one();
}

void Scheduler::wait(Event& event) {
  Callbacks::forbid_inside();
  if (event.queue) flush(*event.queue);
  stop_deferring(event);
  while (!event.ended()) driver().sleep(command_ended_);
  synchronise(event);
}

void Scheduler::synchronise(const Event& event) {
  synchronised_up_to_ = std::max(synchronised_up_to_, event.ended_as);
}

void Scheduler::end(Event& event, cl_int status) {
  if (event.work.end) event.work.end(status == CL_COMPLETE);
  event.work = {};
  event.ended_as = ++ended_count_;
  event.advance(status);
  if (event.queue) event.queue->pending.erase(event.place_in_queue);
  for (const Event::Dependant& dependant : std::exchange(event.dependants, {})) {
    if (dependant.through_wait_list && status < 0) dependant.command->prerequisite_failed = true;
    unblock(dependant.command);
  }
  command_ended_.notify_all();
}

std::shared_ptr<Event> Scheduler::take_or_sleep() {
  const auto now = Clock::now();
  auto next_chance = Clock::time_point::max();
  if (frozen_until_ && now < *frozen_until_) {
    next_chance = *frozen_until_;
  } else if (!paused_ && !ready_.empty()) {
    const bool kernel_running = std::any_of(running_.begin(), running_.end(), is_kernel);
    const std::size_t first = driver().random_below(ready_.size());
    for (std::size_t i = 0; i < ready_.size(); ++i) {
      auto& candidate = ready_[(first + i) % ready_.size()];
      if (kernel_running && is_kernel(candidate)) continue;
      next_chance = std::min(next_chance, candidate->not_before);
      if (now < candidate->not_before) continue;
      std::swap(candidate, ready_.back());
      running_.push_back(std::move(ready_.back()));
      ready_.pop_back();
      if (is_kernel(running_.back()) && !ready_.empty()) work_arrived_.notify_one();
      return running_.back();
    }
  }
  driver().sleep_until(work_arrived_, next_chance);
  return nullptr;
}

cl_int Scheduler::execute(Event& command) {
  const Work& work = command.work;
  if (command.prerequisite_failed && !driver().settings.run_after_failure) {
    return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  if (!commit_all(work.uses)) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  command.advance(CL_RUNNING);
  note_uses(command);
  const bool fails = driver().count_command(command.call);
  const bool runs = (!work.begin || work.begin()) && work.run;

  const Unlocked unlocked;
  if (!fails) return runs ? work.run() : CL_COMPLETE;
  if (runs && work.corrupt) work.corrupt();
  return CL_OUT_OF_RESOURCES;
}

void Scheduler::work_forever() {
  const std::lock_guard lock(driver().mutex);
  for (;;) {
    auto command = take_or_sleep();
    if (!command) continue;
    const int copying = is_kernel(command) ? 0 : 1;
    awake_workers_ += copying;
    const cl_int status = execute(*command);
    std::erase(running_, command);
    end(*command, status);
    command.reset();
    if (copying != 0 && ready_.empty())
      driver().sleep_until(work_arrived_, Clock::now() + kIdleWait);
    awake_workers_ -= copying;
  }
}

void Scheduler::set_paused(bool paused) {
  paused_ = paused;
  work_arrived_.notify_all();
}

void Scheduler::unfreeze() {
  frozen_until_.reset();
  work_arrived_.notify_all();
}

void Scheduler::wait_until_idle() {
  while (!running_.empty() || !(paused_ || ready_.empty())) {
    for (const auto& command : ready_) stop_deferring(*command);
    driver().sleep(command_ended_);
  }
}

Scheduler& scheduler() {
  static auto* const instance = new Scheduler;
  return *instance;
}

}  // namespace clferry::strict
