// The only ways in which a name or a value gets into a statement.

/** @typedef {{schema_name: string, table_name: string}} TableName */

/** DuckDB's reserved words, and those that Streamhouse's own clauses begin with. */
const RESERVED = new Set(
  `all analyse analyze and anti any array as asc asof asymmetric at authorization between binary both by case cast check collate
  collation column concurrently constraint create cross default deferrable desc describe distinct do else end every except exists false
  fetch for foreign freeze from full glob grant group having ilike in initially inner intersect into is isnull join lambda lateral
  leading left like limit natural not notnull null of offset on only or order outer overlaps pivot pivot_longer pivot_wider placing
  positional primary qualify references returning right select semi show similar some summarize symmetric table tablesample then to
  trailing true union unique unpack unpivot using variadic verbose when where window with`.split(/\s+/),
);

/**
 * @param {string} text
 * @returns {string}
 */
export function literal(text) {
  return `'${text.replaceAll("'", "''")}'`;
}

/**
 * @param {string} name
 * @returns {string} in quotes, unless it is plain
 */
export function sqlName(name) {
  return /^[a-z_][a-z0-9_]*$/.test(name) && !RESERVED.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

/**
 * @param {TableName} table
 * @param {string} [suffix] such as "$history"
 * @returns {string}
 */
export function sqlTable(table, suffix = "") {
  return `${sqlName(table.schema_name)}.${sqlName(table.table_name + suffix)}`;
}

/**
 * @param {TableName} table
 * @returns {string} a condition on the rows of a system table
 */
export function isAbout(table) {
  return `(schema_name = ${literal(table.schema_name)} AND table_name = ${literal(table.table_name)})`;
}

/**
 * @param {TableName} table
 * @returns {string} for people, and as the system tables write it
 */
export function fullName(table) {
  return `${table.schema_name}.${table.table_name}`;
}

/**
 * @param {string} name
 * @returns {string}
 */
export function kqlName(name) {
  return /^[A-Za-z_]\w*$/.test(name) && !RESERVED.has(name) ? name : `[${JSON.stringify(name)}]`;
}

/**
 * @param {string} text
 * @returns {boolean} whether a statement may have a password in it, by the rule that the server goes by
 */
export function mayHoldSecret(text) {
  return /:\/\/|:[^\s:@]{0,256}@|password\s{0,8}=/i.test(text);
}
