// Redaction knows a password by the words around it. So the text of a statement may leave a query only whole, or as its
// start, and a query may test it only for words that give nothing away.

/** Where a SELECT's columns go: to the output, to an outer query under their names, or into an expression. */
export type Destination = 'output' | 'named' | 'expression';

const TEXT_COLUMN =
  /(^|_)(query|statement|info|sql_text|error_message|message_text|foreign_key_error)$|^(info_binary|query_sample_text|definition|view_definition)$/i;
const HARMLESS_PATTERN =
  /^[%^]?(|pg_\w+|information_schema|processlist|<idle>|(auto)?vacuum:?|analyze|select|insert|update|delete|copy|commit|alter( table)?|create( index)?|start_replication) ?%?$/i;

export function holdsQueryText(column: string): boolean {
  return TEXT_COLUMN.test(column);
}

export function isHarmlessPattern(pattern: string | undefined): boolean {
  return pattern !== undefined && HARMLESS_PATTERN.test(pattern);
}

/** An outer query must be able to tell, by its name, that a column holds query text. */
export function mayCarryQueryText(destination: Destination, name: string): boolean {
  return destination === 'output' || (destination === 'named' && holdsQueryText(name));
}
