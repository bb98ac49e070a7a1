import which from 'which';

const COMMANDS = {
  'apt-get': 'sudo apt-get install',
  dnf: 'sudo dnf install',
  zypper: 'sudo zypper install',
  pacman: 'sudo pacman -S',
  apk: 'sudo apk add',
  brew: 'brew install',
};

export type PackageManager = keyof typeof COMMANDS;

/** The command for the first package manager that this machine has, among those that hold the packages. */
export async function installCommand(
  packages: Partial<Record<PackageManager, string>>,
  path: string,
): Promise<string | undefined> {
  for (const manager of Object.keys(COMMANDS) as PackageManager[]) {
    const names = packages[manager];
    if (names && (await which(manager, { path, nothrow: true }))) return `${COMMANDS[manager]} ${names}`;
  }
  return undefined;
}
