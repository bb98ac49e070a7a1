import { list } from '../list.ts';

/**
 * Where secrets live. A pattern that starts with `/` is a fixed place; any other matches at any depth.
 * `*` stands for any part of one name, and everything below a match is secret too.
 */

/** No exception applies inside these. */
export const OWN_LOCATIONS = list(`
  .nythronix /etc/nythronix* /var/lib/nythronix* .config/nythronix llm-profiles.json*`);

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
  /var/lib/tailscale /etc/pve/priv /etc/salt/pki /etc/corosync/authkey *.keyring`;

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
  wp-config.php* config/database.yml sasl_passwd* apt/auth.conf* grafana.ini
  /etc/gitlab/gitlab.rb /etc/gitlab-runner/config.toml snmpd.conf
  /var/lib/cloud/instance/user-data* /var/lib/cloud/instances /run/credentials /run/secrets /var/run/secrets`;

const DATABASES = `
  .pgpass .pg_service.conf .my.cnf .mylogin.cnf /etc/mysql/debian.cnf /etc/pgbouncer/userlist.txt .erlang.cookie
  /var/lib/mysql/mysql /var/lib/mysql/mysql.ibd /var/lib/postgresql/*/*/global`;

const CONTAINERS = `
  .kube/config* kubeconfig* *.kubeconfig /etc/kubernetes/admin.conf /etc/kubernetes/super-admin.conf
  /etc/kubernetes/kubelet.conf /etc/kubernetes/scheduler.conf /etc/kubernetes/controller-manager.conf
  /etc/kubernetes/pki /etc/rancher/k3s/k3s.yaml /etc/rancher/rke2/rke2.yaml /etc/rancher/node
  /var/lib/rancher/*/server /var/lib/etcd /var/lib/kubelet/pki /var/lib/kubelet/pods/*/volumes /var/lib/docker/swarm
  /var/lib/docker/containers/*/config.v2.json /run/containerd/*/*/*/config.json`;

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
  HISTORIES,
  MEMORY_AND_DISKS,
].flatMap((group) => list(group));

/** Files that a pattern above would catch, though they are meant to be seen. */
export const PUBLIC_FILES = list(`
  *.log *.pub *.crt *.cer *.csr .ssh/known_hosts* .ssh/authorized_keys* .ssh/config
  .env.example .env.sample .env.dist .env.template
  cert.pem chain.pem fullchain.pem cert*.pem chain*.pem fullchain*.pem ca.pem ca-bundle.pem cacert.pem *-cert.pem dhparam*.pem
  /etc/ssl/certs/*.pem /etc/pki/ca-trust/extracted/pem/*.pem`);

/** Folders that hold people's keys and histories, whatever those are called. */
export const HOME_FOLDERS = list('/root /home/*');
