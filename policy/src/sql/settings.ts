import { list } from '../list.ts';
import { wildcardMatcher } from '../shell/glob.ts';

const SECRET_WORD =
  /conninfo|_command$|passw(?!ord_encryption$)|pass$|phrase|pwd|secret|token|auth$|filekey|(^|_)key$|^init_(connect|slave|replica)|^wsrep_provider_options$/;
/** A name with a dot is an extension's or an application's, and may be anything. */
const FOREIGN = /^(?!(pg_stat_statements|auto_explain)\.).*\./;

/** What a pattern must not be able to match. */
const SECRET_SETTINGS = {
  postgresql: list(`primary_conninfo archive_command restore_command archive_cleanup_command recovery_end_command
    ssl_passphrase_command citus.node_conninfo pglogical.extra_connection_options anon.salt app.settings.jwt_secret`),
  mysql: list(`report_password wsrep_sst_auth wsrep_provider_options file_key_management_filekey init_connect init_slave
    init_replica authentication_ldap_simple_bind_root_pwd authentication_ldap_sasl_bind_root_pwd`),
  redis: list('requirepass masterauth primaryauth tls-key-file-pass tls-client-key-file-pass'),
};

export function isSecretSetting(name: string): boolean {
  return SECRET_WORD.test(name.toLowerCase()) || FOREIGN.test(name.toLowerCase());
}

/** `wildcard` is a shell's, as `likeToWildcard` gives. */
export function mayMatchSecretSetting(server: keyof typeof SECRET_SETTINGS, wildcard: string): boolean {
  const matches = wildcardMatcher(wildcard.toLowerCase());
  const plain = wildcard.replaceAll('*', '').replaceAll('?', '_');
  return (
    !/^[\w*?.-]+$/.test(wildcard) || isSecretSetting(plain) || SECRET_SETTINGS[server].some((name) => matches(name))
  );
}

export function likeToWildcard(pattern: string): string {
  return pattern.replaceAll('%', '*').replaceAll('_', '?');
}
