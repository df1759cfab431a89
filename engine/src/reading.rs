//! What the readers of positions and of games share.

/// What a spreadsheet puts in a cell whose formula fails, in English and in the languages that translate it.
const SPREADSHEET_ERRORS: &str = "DIV/0! N/A NAME? NULL! NUM! REF! VALUE! SPILL! CALC! ERROR! FIELD! BLOCKED! \
    CONNECT! BUSY! UNKNOWN! GETTING_DATA WERT! BEZUG! ZAHL! NV VALEUR! NOM? NOMBRE! NUL! ¡DIV/0! ¡VALOR! ¡REF! \
    ¡NUM! ¿NOMBRE? N/D VALOR! NOME? VALORE! RIF!";

/// What was read, and what its user should be told about how it was understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading<T> {
    /// The position or the games.
    pub value: T,
    /// Usually none.
    pub notices: Vec<String>,
}

/// Whether a line is a `#` comment. One that begins with a spreadsheet's error, such as `#DIV/0!`, is an entry
/// that went wrong, and is refused.
pub fn is_comment(line: &str) -> Result<bool, String> {
    let Some(rest) = line.strip_prefix('#') else { return Ok(false) };
    let cell = rest.split(|c: char| c.is_whitespace() || ",;\"".contains(c)).next().unwrap_or_default();
    let is_in_cell = |error: &&str| {
        cell.eq_ignore_ascii_case(error)
            || cell.strip_prefix(error).is_some_and(|rest| rest.starts_with(['/', '-']))
    };
    match SPREADSHEET_ERRORS.split(' ').find(is_in_cell) {
        Some(error) => Err(format!("#{error} is a spreadsheet's error; mend its cell, or delete the line")),
        None => Ok(true),
    }
}
