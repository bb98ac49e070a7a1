import { list } from '@nythronix/policy/list';

export const PACKAGES = list(`
  apache2 bacula-director barman collectd-core coturn dovecot-core dovecot-ldap dovecot-mysql ejabberd exim4-config
  freeradius-config glance-common haproxy hostapd icinga2-common influxdb kamailio keepalived mariadb-server monit
  mosquitto nginx-common nut-client nut-server open-iscsi patroni pdns-server pgbouncer pgpool2 postfix postgresql-15
  proftpd-core prosody rabbitmq-server redis-sentinel redis-server roundcube-core samba-common snmpd sogo squid
  tinyproxy tomcat10 zabbix-proxy-mysql zabbix-server-mysql`);

/** The settings of those packages that hold a password or a key. Model-labelled, from reading their files. */
const ASSIGNED_NAMES = list(String.raw`
  \w*password password0 password_in imap_auth_pw smtp_auth_pw smtp_pass bind_pass search_bind_pw dnpass des_key
  oauth_client_secret secret component_secret turn_external_secret auth_token token DBROOTPW DBROPW DBRWPW VaultToken
  api.key approle_secret_id root_token_id community snmp_community TicketSalt targeted_id_salt cui_hash_key hmac_keys
  memcache_secret_key metadata_encryption_key pac_opaque_key pkey-pwd psk_hexphrase s3_store_access_key
  s3_store_secret_key swift_store_key wd_authkey`);
const SPACED_NAMES = list(`
  requirepass masterauth auth_pass tls-key-file-pass tls-client-key-file-pass mcast_miss_encode_key SNMPCommunity`);

const { raw } = String;
const START = raw`^[\s#;/-]*`;

/** In each, `lead` is what stands before the password and `value` is what the package ships in its place. */
export const PASSWORD_SLOTS = [
  raw`(?<lead>(?<![\w])(?:${ASSIGNED_NAMES.join('|')})'?\]?\s*(?::=|=>|==?|:)\s*(?<quote>["']))(?<value>[^"'$]*)(?=\k<quote>)`,
  raw`(?<lead>${START}(?:\$config\[')?(?:[\w.-]+[.-])?(?:${ASSIGNED_NAMES.join('|')})(?:'\])?\s*(?:=[ \t]*|: ))(?<value>[^\s"'$&;]*)(?=;?\s*$)`,
  raw`(?<lead>[\w>] password=)(?<value>[\w<>-]+)`,
  raw`(?<lead>${START}(?:${SPACED_NAMES.join('|')})\s+)(?<value>\S+)(?=\s*$)`,
  raw`(?<lead>${START}Password\s+")(?<value>[^"]*)`,
  raw`(?<lead>:\/\/\w+:)(?<value>\w+)(?=@)`,
  ...[
    raw`sentinel auth-pass \S+ `,
    'sentinel sentinel-pass ',
    'cachemgr_passwd (?!disable|password action)',
    raw`rocommunity6?\s+`,
    raw`MONITOR \S+@\S+ \d \S+ `,
    'BasicAuth user ',
    raw`SQLConnectInfo \S+ \S+ `,
    raw`LDAPBindDN "[^"]+" "`,
    'allow admin:',
    'upstream http user:',
    raw`user=(?:username\d|ninefingers):`,
  ].map((lead) => raw`(?<lead>${START}${lead})(?<value>[^\s"@]+)`),
].map((source) => new RegExp(source, 'i'));
