export const THREADS = {
  'thread.not_found': 'There is no such thread here. Check its id and its channel.',
  'thread.change_running': 'An approved change is still running in this thread. Wait for its result, or stop it first.',
  'request.invalid/two_threads': 'A message either starts a thread or goes to one, not both.',
  'request.invalid/thread_and_main_line': 'Ask for either one thread or the main line, not both.',
  'request.invalid/thread_source': 'A new thread can start only from an entry of its own channel.',
  'thread.waits.paused': '{worker} is paused in this channel.',
  'thread.waits.stopped': '{worker} is stopped.',
  'thread.waits.offline': '{worker} is offline.',
  'thread.waits.busy': '{worker} is busy with {count} {count|thread|threads}, and takes this one when a place is free.',
  'thread.waits.no_worker': 'This channel has no worker.',
  'thread.waits.alert_limit':
    'This hook has reached its limit of tasks for now. Alerts gather here, and share the next one.',
  'withdrawn.thread_closed': '{by} stopped or resolved its thread.',
  'notice.thread.taken': '{by} took this thread.',
  'notice.thread.released': '{by} left this thread with no owner.',
  'notice.thread.resolved': '{by} resolved this thread.',
  'notice.thread.reopened': '{by} reopened this thread.',
  'notice.channel.no_worker':
    'This channel has no worker, so only people will read this. Add a worker, or run a command yourself with /run.',
} as const;
