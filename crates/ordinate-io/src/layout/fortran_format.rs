//! The subset of Fortran's formatted input that CANOCO files use.

/// The number of edit descriptors after repeat counts are expanded.
const MAX_DESCRIPTORS: usize = 100_000;
const MAX_GROUP_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Descriptor {
    /// `Iw`, or `Fw.d`, whose last `decimals` digits are the fraction unless there is a point.
    Number { width: usize, decimals: i32, is_integer: bool },
    /// `nX`
    Skip(usize),
    /// `Tn`
    Tab(usize),
    /// `/`
    NextLine,
}

pub struct Format {
    descriptors: Vec<Descriptor>,
    /// Where reading resumes, on a new line, when the descriptors run out: at the last top-level
    /// group, or else at the start.
    reversion_index: usize,
}

impl Format {
    /// Parses a format such as `(I5,1X,5(I4,F5.1))`, and returns it with the text after it.
    pub fn parse(text: &str) -> Option<(Self, String)> {
        let text = text.to_ascii_uppercase();
        let mut rest = text.trim_start().strip_prefix('(')?;
        let mut format = Self { descriptors: Vec::new(), reversion_index: 0 };
        format.parse_group(&mut rest, 0)?;
        let is_number = |descriptor: &Descriptor| matches!(descriptor, Descriptor::Number { .. });
        format.descriptors[format.reversion_index..]
            .iter()
            .any(is_number)
            .then(|| (format, rest.to_owned()))
    }

    fn parse_group(&mut self, rest: &mut &str, depth: usize) -> Option<()> {
        loop {
            *rest = rest.trim_start_matches([' ', ',']);
            let (repeat_count, start) = (parse_count(rest).unwrap_or(1), self.descriptors.len());
            let letter = rest.chars().next().filter(char::is_ascii)?;
            *rest = &rest[1..];
            match letter {
                ')' => return Some(()),
                '(' if depth < MAX_GROUP_DEPTH => {
                    self.parse_group(rest, depth + 1)?;
                    if depth == 0 {
                        self.reversion_index = start;
                    }
                }
                'X' => self.descriptors.push(Descriptor::Skip(1)),
                'T' => self.descriptors.push(Descriptor::Tab(parse_count(rest)?.checked_sub(1)?)),
                '/' => self.descriptors.push(Descriptor::NextLine),
                'I' | 'F' | 'E' | 'G' => {
                    let width = parse_count(rest).filter(|&width| width > 0)?;
                    let decimals = rest.strip_prefix('.').map_or(Some(0), |after| {
                        *rest = after;
                        parse_count(rest)
                    })? as i32;
                    self.descriptors.push(Descriptor::Number {
                        width,
                        decimals,
                        is_integer: letter == 'I',
                    });
                }
                _ => return None,
            }
            let repeated = self.descriptors.split_off(start);
            (start + repeated.len() * repeat_count <= MAX_DESCRIPTORS).then_some(())?;
            self.descriptors.extend(repeated.repeat(repeat_count));
        }
    }

    /// The number of integer fields.
    pub fn integer_count(&self) -> usize {
        let is_integer = |d: &&Descriptor| matches!(d, Descriptor::Number { is_integer: true, .. });
        self.descriptors.iter().filter(is_integer).count()
    }

    /// Reads `count` numbers from `lines`, starting on a new line. Blank fields are zero. Returns
    /// `None` if a field is not a number or the lines run out.
    pub fn read_record<'a>(
        &self,
        lines: &mut impl Iterator<Item = &'a str>,
        count: usize,
    ) -> Option<Vec<f64>> {
        let (mut line, mut offset, mut values) = (lines.next()?, 0, Vec::new());
        let continuation =
            [Descriptor::NextLine].iter().chain(&self.descriptors[self.reversion_index..]);
        for descriptor in self.descriptors.iter().chain(continuation.cycle()) {
            match *descriptor {
                _ if values.len() == count => break,
                Descriptor::Skip(width) => offset += width,
                Descriptor::Tab(column) => offset = column,
                Descriptor::NextLine => (line, offset) = (lines.next()?, 0),
                Descriptor::Number { width, decimals, .. } => {
                    let field =
                        line.get(offset.min(line.len())..(offset + width).min(line.len()))?;
                    values.push(match field.trim() {
                        "" => 0.0,
                        field if field.contains('.') => field.parse().ok()?,
                        field => field.parse::<f64>().ok()? / 10f64.powi(decimals),
                    });
                    offset += width;
                }
            }
        }
        Some(values)
    }
}

fn parse_count(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    digits.parse::<u16>().ok().map(usize::from)
}
