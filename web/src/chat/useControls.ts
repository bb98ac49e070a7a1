import type { Channel, Control, Member } from '@nythronix/proto/chat';
import { type LucideIcon, Pause, Play, RotateCw, Square } from 'lucide-react';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { useDialogs } from '../ui/dialogs.tsx';
import { type PressProps, useSteadyPress } from '../ui/useSteadyPress.ts';
import { words } from './words.ts';

type Action = () => Promise<unknown>;

interface OfferedControl {
  label: string;
  icon: LucideIcon;
  press: PressProps;
}

/** Whether stopping one of the channel's workers, or with none named the whole channel, would cut a change short. */
export function interruptsChange(channel: Channel, member?: Member): boolean {
  return (member ? [member] : [channel, ...channel.workers]).some(({ runningChange }) => runningChange);
}

/** For an action that stops work: it goes ahead at once, unless it would kill an approved change. */
export function useInterruption(channel: Channel, member?: Member): (label: string, action: Action) => void {
  const dialogs = useDialogs();
  /** A card shows its change running a moment before the channel on the page says so. */
  async function hasJustStarted(): Promise<boolean> {
    const { channel: latest = channel } = await api.channels.getChannel({ channel: channel.id });
    const same = latest.workers.find(({ workerId }) => workerId === member?.workerId);
    return interruptsChange(latest, same ?? member);
  }
  const { mutate } = useAction(async ({ label, action }: { label: string; action: Action }) => {
    if (interruptsChange(channel, member) || (await hasJustStarted())) {
      dialogs.confirm({ title: words.changeIsRunning, consequence: words.stopConsequence, label, action });
    } else await action();
  });
  return (label, action) => mutate({ label, action });
}

/** The controls that apply to one of a channel's workers or, with none named, to all of them. */
export function useControls(channel: Channel, member?: Member): OfferedControl[] {
  const members = member ? [member] : channel.workers;
  const send = (control: Control): Promise<unknown> =>
    api.channels.controlChannel({ channel: channel.id, control, worker: member?.workerId });
  const { mutate } = useAction(send);
  const interrupt = useInterruption(channel, member);
  const [mayPause, mayResume] = [members.some(({ paused }) => !paused), members.some(({ paused }) => paused)];
  const steady = useSteadyPress(`${mayPause} ${mayResume}`);
  const stop = {
    label: words.stop,
    icon: Square,
    press: { onClick: () => interrupt(words.stop, () => send('CONTROL_STOP')) },
  };

  // A /run needs no worker, and can be stopped without one.
  if (members.length === 0) return [stop];
  return [
    mayPause && { label: words.pause, icon: Pause, press: steady(() => mutate('CONTROL_PAUSE')) },
    mayResume && { label: words.resume, icon: Play, press: steady(() => mutate('CONTROL_RESUME')) },
    stop,
    { label: words.restart, icon: RotateCw, press: { onClick: () => mutate('CONTROL_RESTART') } },
  ].filter((control) => control !== false);
}
