import { list } from '../list.ts';

/**
 * Where secrets live. A pattern that starts with `/` is a fixed place; any other matches at any depth.
 * `*` stands for any part of one name, letter case does not count, and everything below a match is secret too.
 */

/** No exception applies inside these. */
export const OWN_LOCATIONS = list(`
  .nythronix /etc/nythronix* /var/lib/nythronix* .config/nythronix llm-profiles.json* skills.json*
  litellm/config.y*ml* nythronix-*.tar*`);

const ACCOUNTS = `
  /etc/shadow* /etc/gshadow* opasswd* /var/backups/shadow* /var/backups/gshadow* shadow- gshadow
  etc/shadow .htpasswd* htpasswd *.htpasswd .htdigest *.keytab krb5cc_* sssd.conf /var/lib/sss/db
  nslcd.conf /var/lib/samba/private .smbcredentials .google_authenticator`;

const KEYS = `
  .ssh id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519 *_ecdsa /etc/ssh/ssh_host_rsa_key
  /etc/ssh/ssh_host_ecdsa_key /etc/ssh/ssh_host_ed25519_key ssh_host_*_key* /etc/dropbear
  *.key *.key.* *.pem *.pem.* privkey* private_key* privatekey* *.p8 *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx *.ovpn
  /etc/ssl/private /etc/pki/tls/private /etc/pki/CA/private /etc/letsencrypt/archive /etc/letsencrypt/keys
  /etc/letsencrypt/accounts /etc/letsencrypt/live/*/privkey.pem .acme.sh acme.json .gnupg .password-store
  /etc/wireguard /etc/ipsec.d/private /etc/ppp/chap-secrets /etc/ppp/pap-secrets
  /etc/NetworkManager/system-connections /etc/wpa_supplicant /etc/cryptsetup-keys.d /etc/credstore*
  /var/lib/tailscale /etc/pve/priv /etc/salt/pki /etc/corosync/authkey *.keyring *keyfile *.pkcs12 *.pk8 *.priv
  *.private *.psk *.seed /etc/letsencrypt/*.ini /etc/sysconfig/network-scripts/keys-* /etc/openvpn/*/private /var/lib/caddy /etc/keys /etc/luks*`;

const CREDENTIALS = `
  .env .env.* .env-* .env_* .env~ *.env *.env.* .envrc /etc/environment
  secret secrets .secret .secrets secret.* secrets.* *.secret *.secrets *-secrets *-secret.* *-secrets.* *_secret *_secret.* *_secrets.*
  credentials credentials.* .credentials* *-credentials* *_credentials* *.cred *.creds
  token .token *.token *-token *_token token.json token.txt password passwords password.txt passwords.txt *_password
  *_key *-key api_key* api-key* apikey* *.password *.pass .vault_pass* vault_pass* vault.yml vault.yaml
  .netrc .git-credentials .npmrc .pypirc .s3cfg .passwd-s3fs .boto .vault-token .terraformrc .msmtprc .fetchmailrc .yarnrc.yml .vnc/passwd .config/hub .dockercfg
  .aws .azure .oci .config/gcloud .config/gh .config/doctl .config/hcloud .config/rclone rclone.conf .docker/config.json
  containers/auth.json .composer/auth.json .m2/settings.xml .gradle/gradle.properties .local/share/keyrings
  service-account*.json service_account*.json key.json *-key.json *_key.json *.tfstate *.tfstate.* *.tfvars
  wp-config.php* app/etc/env.php sites/*/settings.php local_settings.py .ldaprc .authinfo* .muttrc ssmtp.conf config/database.yml sasl_passwd* apt/auth.conf* grafana.ini
  /etc/gitlab/gitlab.rb /etc/gitlab-runner/config.toml snmpd.conf
  passphrase* *.passphrase *-password *-password.txt *_password.txt *.passwd *.pwd *.pw *.jwt *-token.txt *_token.txt
  *secret*.json *secret*.yml *secret*.yaml *secret*.txt *openrc *openrc.sh clouds.yaml auth.json tokens.json msmtprc
  /etc/exim4/passwd* /etc/dovecot/users /etc/iscsi/iscsid.conf /etc/redis/users.acl /etc/rancher/*/registries.yaml
  /var/lib/cloud/instance/*-data* /var/lib/cloud/instance/*cloud-config* /var/lib/cloud/instance/obj.pkl
  /var/lib/cloud/instance/scripts /var/lib/cloud/instances /var/lib/cloud/seed /run/cloud-init/*sensitive*
  /run/cloud-init/combined-cloud-config.json user-data user-data.txt* vendor-data vendor-data.txt*
  /run/credentials /run/secrets /var/run/secrets`;

const DATABASES = `
  .pgpass .pg_service.conf .my.cnf .mylogin.cnf /etc/mysql/debian.cnf /etc/pgbouncer/userlist.txt .erlang.cookie
  /var/lib/mysql/mysql /var/lib/mysql/mysql.ibd /var/lib/postgresql/*/*/global`;

const CONTAINERS = `
  .kube/config* kubeconfig* *.kubeconfig /etc/kubernetes/admin.conf /etc/kubernetes/super-admin.conf
  /etc/kubernetes/kubelet.conf /etc/kubernetes/scheduler.conf /etc/kubernetes/controller-manager.conf
  /etc/kubernetes/pki /etc/rancher/k3s/k3s.yaml /etc/rancher/rke2/rke2.yaml /etc/rancher/node
  /var/lib/rancher/*/server /var/lib/etcd /var/lib/kubelet/pki /var/lib/kubelet/pods/*/volumes /var/lib/docker/swarm
  /var/lib/docker/containers/*/config.v2.json /run/containerd/*/*/*/config.json
  overlay-containers/*/userdata/config.json /var/lib/containers/storage/db.sql /var/lib/containers/storage/libpod`;

/** Every tool keeps its login in a hidden file of its own, so these are secret unless known to be public. */
const HIDDEN_IN_HOMES = '/root/.* /home/*/.*';

const HISTORIES = `.*_history* .history .*hist .dbshell .viminfo .lesshst fish_history`;

/** Memory and raw disks hold every other secret, and the links under /proc lead where no path check can follow. */
const MEMORY_AND_DISKS = `
  environ /proc/self/environ /proc/self/mem /proc/self/fd /proc/self/map_files /proc/self/root /proc/self/cwd /proc/kcore /proc/vmcore
  /dev/fd /dev/mem /dev/kmem /dev/core /dev/port /dev/sd* /dev/vd* /dev/xvd* /dev/hd* /dev/nvme* /dev/mmcblk* /dev/md*
  /dev/dm-* /dev/loop* /dev/mapper /dev/disk /dev/block /dev/root /dev/vcs* /dev/tty* /dev/pts /dev/input /dev/console
  /swapfile /swap.img /var/lib/systemd/coredump`;

export const SECRET_LOCATIONS = [
  ACCOUNTS,
  KEYS,
  CREDENTIALS,
  DATABASES,
  CONTAINERS,
  HIDDEN_IN_HOMES,
  HISTORIES,
  MEMORY_AND_DISKS,
].flatMap((group) => list(group));

/** A file whose name has one of these words is secret, unless it is code or lies in one of the system's folders. */
export const SECRET_WORD =
  /secret|credential|creds|password|passphrase|\wpasswd|passwd[-_]\w|(pg|db|root|admin|ssh|vault)pass|token(?!iz)|(api|priv|private|auth|access|master|license)key|unseal|adminsdk|serviceaccount|(?<![a-z])(cred|pass|pwd?|keys?|auth|psk)(?![a-z])/;
export const CODE_FILE =
  /\.(conf|load|sh|py|rb|pl|php|[cm]?js|[jt]sx|ts|vue|go|rs|java|class|jar|kt|cs|c|h|cpp|so|lua|tf|sql|proto|html|css|svg|png|md|j2|tpl|erb|asc|gpg)$/;
export const SYSTEM_FOLDER = /^(proc|sys|usr|lib|s?bin|var\/log)\//;

/** Files that a pattern above would catch, though they are meant to be seen. */
export const PUBLIC_FILES = list(`
  .bashrc .bash_profile .bash_aliases .bash_logout .profile .zshrc .zprofile .vimrc .tmux.conf .forward .xsession-errors
  *.service *.timer *.socket *.pub *.crt *.cer *.csr .ssh/known_hosts* .ssh/authorized_keys* .ssh/config
  /etc/pam.d/* /etc/letsencrypt/cli.ini authorized_keys .env.example .env.sample .env.dist .env.template
  cert.pem chain.pem fullchain.pem cert*.pem chain*.pem fullchain*.pem ca.pem ca-bundle.pem cacert.pem *-cert.pem dhparam*.pem
  /etc/ssl/certs/*.pem /etc/pki/ca-trust/extracted/pem/*.pem`);

/** A log is public under any name, also once it is rotated. */
export const LOG_FILE = /\.log([.-]\d{1,10}){0,4}(\.(gz|xz|zst|bz2))?$/;

/** Folders that hold people's keys and histories, whatever those are called. */
export const HOME_FOLDERS = list('/root /home/*');
