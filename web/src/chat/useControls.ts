import type { Channel, Control, Member } from '@nythronix/proto/chat';
import { type LucideIcon, Pause, Play, RotateCw, Square } from 'lucide-react';
import { api } from '../api/api.ts';
import { useAction } from '../api/useAction.ts';
import { useDialogs } from '../ui/dialogs.tsx';
import { words } from './words.ts';

interface OfferedControl {
  label: string;
  icon: LucideIcon;
  press: () => void;
}

/** The controls that apply to one of a channel's workers or, with none named, to all of them. */
export function useControls(channel: Channel, member?: Member): OfferedControl[] {
  const members = member ? [member] : channel.workers;
  const send = (control: Control): Promise<unknown> =>
    api.channels.controlChannel({ channel: channel.id, control, worker: member?.workerId });
  const { mutate } = useAction(send);
  const dialogs = useDialogs();

  function stop(): void {
    if (!members.some(({ runningChange }) => runningChange)) return mutate('CONTROL_STOP');
    dialogs.confirm({
      title: words.changeIsRunning,
      consequence: words.stopConsequence,
      label: words.stop,
      action: () => send('CONTROL_STOP'),
    });
  }

  if (members.length === 0) return [];
  return [
    members.some(({ paused }) => !paused) && { label: words.pause, icon: Pause, press: () => mutate('CONTROL_PAUSE') },
    members.some(({ paused }) => paused) && { label: words.resume, icon: Play, press: () => mutate('CONTROL_RESUME') },
    { label: words.stop, icon: Square, press: stop },
    { label: words.restart, icon: RotateCw, press: () => mutate('CONTROL_RESTART') },
  ].filter((control) => control !== false);
}
