//! Regular expressions that match in linear time, at a cost known beforehand.

use std::sync::OnceLock;

use regex::Regex;
use regex_syntax::ast::ErrorKind;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::meter::Meter;

const MAX_LENGTH: usize = 4_096;
/// In character ranges, with repeats written out: `\p{L}{1,100}` has about 70,000.
pub const MAX_SIZE: usize = 200_000;

/// Why a pattern cannot be run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unusable {
    Invalid,
    /// Too large, or beyond the linear-time engine: a back-reference, say, or a look-around not at the start.
    Unsupported,
}

/// Every part must give its expected answer. `^(?!a)(?=.*b)c` has the parts `^a` (no), `^.*b` and `^c`.
#[derive(Debug)]
pub struct Pattern {
    parts: Vec<Part>,
}

#[derive(Debug)]
struct Part {
    source: String,
    must_match: bool,
    size: usize,
    /// How many ways a match may be under way at once, which is the worst cost of one byte.
    positions: usize,
    /// How many bytes it may read.
    reach: usize,
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, Unusable> {
        if source.len() > MAX_LENGTH {
            return Err(Unusable::Unsupported);
        }
        let parts = split_lookaheads(source).unwrap_or_else(|| vec![(source.to_owned(), true)]);
        let parts = parts.iter().map(|(source, must_match)| Part::new(source, *must_match));
        let pattern = Self { parts: parts.collect::<Result<_, _>>()? };
        if pattern.size() > MAX_SIZE { Err(Unusable::Unsupported) } else { Ok(pattern) }
    }

    pub fn has_lookahead(&self) -> bool {
        self.parts.len() > 1
    }

    pub fn size(&self) -> usize {
        self.parts.iter().map(|part| part.size).fold(0, usize::saturating_add)
    }

    pub fn steps_per_byte(&self) -> usize {
        self.parts.iter().map(|part| part.positions.div_ceil(4)).sum()
    }

    /// Compiles now, which can take many milliseconds, rather than in a check that was thought cheap.
    pub fn prepare(&self) {
        self.parts.iter().for_each(|part| _ = part.regex());
    }

    /// `None` when the engine refuses the pattern or the meter cannot pay for the match.
    pub fn is_match(&self, text: &str, meter: &Meter) -> Option<bool> {
        for part in &self.parts {
            meter.charge(text.len().min(part.reach).saturating_mul(part.positions) / 4).then_some(())?;
            if part.regex()?.is_match(text) != part.must_match {
                return Some(false);
            }
        }
        Some(true)
    }
}

impl Part {
    fn regex(&self) -> Option<&Regex> {
        self.regex.get_or_init(|| Regex::new(&self.source).ok()).as_ref()
    }

    fn new(source: &str, must_match: bool) -> Result<Self, Unusable> {
        let translated = jsonschema_regex::to_rust_regex(source).ok();
        let parsed = translated.and_then(|source| Some((regex_syntax::parse(&source).ok()?, source.into_owned())));
        let (hir, source) = parsed.ok_or_else(|| diagnose(source))?;
        let is_anchored = hir.properties().look_set_prefix().contains(Look::Start);
        let reach = hir.properties().maximum_len().filter(|_| is_anchored).unwrap_or(usize::MAX);
        let size = unrolled(&hir, |class| match class {
            Class::Unicode(class) => class.ranges().len(),
            Class::Bytes(class) => class.ranges().len(),
        });
        Ok(Self { source, must_match, size, positions: unrolled(&hir, |_| 1), reach, regex: OnceLock::new() })
    }
}

/// Clients check patterns with JavaScript's, Python's or Go's engine, and refuse the tool if that fails.
pub fn is_portable(source: &str) -> bool {
    let has_odd_group = source.match_indices("(?").any(|(at, _)| !source[at..].starts_with("(?:"));
    let mut characters = source.chars();
    while characters.any(|character| character == '\\') {
        if !characters.next().is_some_and(|escaped| r"dDwWsSbBnrtfvx^$\.*+?()[]{}|/-".contains(escaped)) {
            return false;
        }
    }
    !has_odd_group && source.len() <= MAX_LENGTH && regex_syntax::ast::parse::Parser::new().parse(source).is_ok()
}

/// What reading the pattern may cost, in the unit of sizes. Ignoring case takes milliseconds for each wide class.
pub fn reading_cost(source: &str) -> usize {
    let mut flags = source.split("(?").skip(1).flat_map(|group| group.chars().take_while(|c| "imsxuRU-".contains(*c)));
    let classes = if flags.any(|flag| flag == 'i') { source.matches(['[', '\\']).count() } else { 0 };
    16 * source.len().min(MAX_LENGTH) + 5_000 * classes
}

/// Only what is wrong in every flavour counts as invalid.
fn diagnose(source: &str) -> Unusable {
    use ErrorKind::{ClassRangeInvalid, ClassUnclosed, EscapeUnexpectedEof, GroupUnclosed, GroupUnopened};
    match regex_syntax::ast::parse::Parser::new().parse(source).as_ref().map_err(|error| error.kind()) {
        Err(ClassRangeInvalid | ClassUnclosed | EscapeUnexpectedEof | GroupUnclosed | GroupUnopened) => {
            Unusable::Invalid
        }
        _ => Unusable::Unsupported,
    }
}

/// The size of the expression with its counted repeats written out.
fn unrolled(hir: &Hir, class_size: fn(&Class) -> usize) -> usize {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(class) => class_size(class).max(1),
        HirKind::Capture(capture) => unrolled(&capture.sub, class_size) + 1,
        HirKind::Repetition(repeat) => {
            unrolled(&repeat.sub, class_size).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(|part| unrolled(part, class_size)).sum()
        }
    }
    .min(MAX_SIZE + 1)
}

/// The form that generators use for e-mail addresses, host names and passwords.
fn split_lookaheads(source: &str) -> Option<Vec<(String, bool)>> {
    let mut rest = source.strip_prefix('^')?;
    let mut parts = Vec::new();
    while rest.starts_with("(?=") || rest.starts_with("(?!") {
        let (inner, after) = rest[3..].split_at(find_outside_groups(&rest[3..], ')')?);
        parts.push((format!("^(?:{inner})"), rest.starts_with("(?=")));
        rest = &after[1..];
    }
    parts.push((format!("^{rest}"), true));
    (parts.len() > 1 && find_outside_groups(rest, '|').is_none() && !rest.starts_with(['*', '+', '?', '{']))
        .then_some(parts)
}

fn find_outside_groups(source: &str, wanted: char) -> Option<usize> {
    let (mut depth, mut in_class) = (0, false);
    let mut characters = source.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '[' | ']' => in_class = character == '[',
            _ if in_class => {}
            _ if character == wanted && depth == 0 => return Some(at),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}
