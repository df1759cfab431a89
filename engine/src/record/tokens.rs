//! A record's text, cut into tags, comments, variations and words.

use std::fmt::Display;

use crate::is_comment;

/// How deep variations may lie within each other.
const MAX_NESTING: usize = 64;

/// What is wrong, and a part of the text that begins where it is.
pub struct Fault<'a> {
    at: &'a str,
    pub cause: String,
}

impl<'a> Fault<'a> {
    pub fn new(at: &'a str, cause: impl Display) -> Self {
        Self { at, cause: format!("{cause}") }
    }

    /// `text` must be the whole that it was found in.
    pub fn line_in(&self, text: &str) -> usize {
        1 + text[..self.at.as_ptr().addr() - text.as_ptr().addr()].matches('\n').count()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Tag,
    Comment,
    Variation,
    Word,
}

/// Its text is without the brackets.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
}

/// The text that is still to be cut.
pub struct Tokens<'a>(pub &'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = Result<Token<'a>, Fault<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let rest = std::mem::take(&mut self.0).trim_start_matches(is_separator);
            let (kind, end) = match rest.chars().next()? {
                '#' => match is_comment(line(rest)) {
                    Ok(_) => {
                        self.0 = &rest[line(rest).len()..];
                        continue;
                    }
                    Err(cause) => return Some(Err(Fault::new(rest, cause))),
                },
                '[' => (Kind::Tag, tag_end(line(rest)).ok_or("a tag must end with ]".into())),
                '{' => (Kind::Comment, rest.find('}').ok_or("a comment must end with }".into())),
                '(' => (Kind::Variation, variation_end(rest)),
                _ => {
                    let end = rest.find(|c| is_separator(c) || "#[{(".contains(c)).unwrap_or(rest.len());
                    self.0 = &rest[end..];
                    return Some(Ok(Token { kind: Kind::Word, text: &rest[..end] }));
                }
            };
            let token = end.map(|end| {
                self.0 = &rest[end + 1..];
                Token { kind, text: &rest[1..end] }
            });
            return Some(token.map_err(|cause| Fault::new(rest, cause)));
        }
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "\u{feff},;\"".contains(c)
}

fn line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

/// Our own tags are not escaped, so one runs to the end of its line unless something else plainly follows it.
fn tag_end(line: &str) -> Option<usize> {
    let line = line.trim_end_matches(is_separator);
    let last = line.strip_suffix(']').map(str::len);
    let first = line.find("\"]").map(|quote| quote + 1);
    first.filter(|&end| last.is_none() || line[end + 1..].trim_start().starts_with('[')).or(last)
}

fn variation_end(text: &str) -> Result<usize, String> {
    let (mut depth, mut comment_end) = (0, None);
    for (place, c) in text.char_indices() {
        match c {
            _ if comment_end.is_some() => comment_end = comment_end.filter(|&end| end != c),
            '{' => comment_end = Some('}'),
            '#' => comment_end = Some('\n'),
            '(' if depth == MAX_NESTING => {
                return Err(format!("variations may lie {MAX_NESTING} deep at most"));
            }
            '(' => depth += 1,
            ')' if depth == 1 => return Ok(place),
            ')' => depth -= 1,
            _ => {}
        }
    }
    Err("a variation must end with )".into())
}
