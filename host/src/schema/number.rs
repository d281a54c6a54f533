//! Reads JSON numbers as decimal text, so that none is rounded.

/// Enough for a 4096-bit integer and for any double. Exact arithmetic grows with the square of these.
pub const MAX_DIGITS: usize = 2_000;
pub const MAX_EXPONENT: usize = 400;

/// The parts of a number such as `-12.50e3`.
#[derive(Debug, Clone, Copy)]
pub struct Decimal<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: Option<isize>,
}

impl<'a> Decimal<'a> {
    /// `None` unless the text is a JSON number within the bounds above.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (negative, rest) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let (whole, rest) = digits(rest)?;
        let (fraction, rest) = rest.strip_prefix('.').map_or(Some(("", rest)), digits)?;
        let exponent = match rest {
            "" => None,
            _ => Some(rest.strip_prefix(['e', 'E'])?.parse::<isize>().ok()?),
        };
        let is_padded = whole.len() > 1 && whole.starts_with('0');
        let in_bounds = text.len() <= MAX_DIGITS && exponent.unwrap_or(0).unsigned_abs() <= MAX_EXPONENT;
        (in_bounds && !is_padded).then_some(Self { negative, whole, fraction, exponent })
    }

    /// Whether the value is an integer, however it is written.
    pub fn is_whole(self) -> bool {
        let point = self.whole.len().saturating_add_signed(self.exponent.unwrap_or(0));
        self.whole.bytes().chain(self.fraction.bytes()).skip(point).all(|digit| digit == b'0')
    }

    /// Whether this is an integer written like `5.0` or `1e3`, which a guest's integer parser would refuse.
    pub fn is_whole_fraction(self) -> bool {
        (!self.fraction.is_empty() || self.exponent.is_some()) && self.is_whole()
    }

    /// The integer part, in plain digits.
    pub fn to_integer(self) -> String {
        let point = self.whole.len().saturating_add_signed(self.exponent.unwrap_or(0));
        let digits = self.whole.chars().chain(self.fraction.chars()).chain(std::iter::repeat('0'));
        let digits: String = digits.take(point).skip_while(|&digit| digit == '0').collect();
        match (digits.is_empty(), self.negative) {
            (true, _) => "0".to_owned(),
            (false, true) => format!("-{digits}"),
            (false, false) => digits,
        }
    }

    /// One spelling for each value.
    pub fn canonical(self) -> String {
        let digits = [self.whole, self.fraction].concat();
        let kept = digits.trim_end_matches('0');
        let exponent = self.exponent.unwrap_or(0) + self.whole.len().cast_signed() - kept.len().cast_signed();
        match kept.trim_start_matches('0') {
            "" => "0".to_owned(),
            kept => format!("{}{kept}e{exponent}", if self.negative { "-" } else { "" }),
        }
    }

    /// How many digits it takes to write without an exponent.
    pub fn width(self) -> usize {
        self.whole.len() + self.fraction.len() + self.exponent.unwrap_or(0).unsigned_abs()
    }
}

/// In a meter's steps. Wide numbers are compared and divided as big fractions.
pub fn arithmetic_cost(number: &str) -> usize {
    let has_exponent = number.bytes().any(|byte| byte.eq_ignore_ascii_case(&b'e'));
    let width = if has_exponent { Decimal::parse(number).map_or(0, Decimal::width) } else { number.len() };
    2 + width.pow(2) / 64
}

/// Splits after one or more digits.
fn digits(text: &str) -> Option<(&str, &str)> {
    let count = text.bytes().take_while(u8::is_ascii_digit).count();
    (count > 0).then(|| text.split_at(count))
}
