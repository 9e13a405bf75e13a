//! The Newick format.

use std::fmt::Write;

use crate::Error;
use crate::tree::{Node, Tree};

/// Sums of branch lengths up to this one cannot overflow.
const MAX_BRANCH_LENGTH: f64 = 1e100;

struct Parser<'s> {
    text: &'s str,
    rest: &'s str,
}

impl<'s> Parser<'s> {
    fn report_unexpected(&self, expected: &'static str) -> Error {
        let found = match self.rest {
            "" => "the end of the text".into(),
            rest => format!("{:?}", String::from_iter(rest.chars().take(20))),
        };
        Error::Syntax { offset: self.text.len() - self.rest.len(), expected, found }
    }

    /// Skips white space and comments, which may be nested.
    fn skip_trivia(&mut self) -> Result<(), Error> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with('[') {
            let mut depth = 0isize;
            let end = self.rest.bytes().position(|byte| {
                depth += isize::from(byte == b'[') - isize::from(byte == b']');
                depth == 0
            });
            let end = end.ok_or_else(|| self.report_unexpected("a comment that ends with ]"))?;
            self.rest = self.rest[end + 1..].trim_ascii_start();
        }
        Ok(())
    }

    /// Consumes `symbol` if it is the next token.
    fn accept_symbol(&mut self, symbol: char) -> Result<bool, Error> {
        self.skip_trivia()?;
        Ok(self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some())
    }

    fn read_word(&mut self) -> &'s str {
        let is_delimiter = |byte| matches!(byte, b'(' | b')' | b'[' | b',' | b':' | b';');
        let end = self.rest.bytes().position(is_delimiter).unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(end);
        word.trim_ascii()
    }

    fn read_label(&mut self) -> Result<std::borrow::Cow<'s, str>, Error> {
        self.skip_trivia()?;
        let Some(quote) = self.rest.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
            return Ok(self.read_word().into());
        };
        // A doubled quote stands for itself, so the label is a series of quoted parts.
        let mut parts = Vec::new();
        while let Some(rest) = self.rest.strip_prefix(quote) {
            let part;
            (part, self.rest) = rest
                .split_once(quote)
                .ok_or_else(|| self.report_unexpected("a label with a closing quote"))?;
            parts.push(part);
        }
        Ok(parts.join(&quote.to_string()).into())
    }

    fn read_length(&mut self) -> Result<Option<f64>, Error> {
        if !self.accept_symbol(':')? {
            return Ok(None);
        }
        self.skip_trivia()?;
        let (start, word) = (self.rest, self.read_word());
        match word.parse::<f64>() {
            Ok(length) if (0.0..=MAX_BRANCH_LENGTH).contains(&length) => Ok(Some(length.abs())),
            _ if matches!(word, "" | "NA" | "NaN" | "nan") => Ok(None),
            _ => {
                self.rest = start;
                Err(self.report_unexpected("a finite branch length ≥ 0"))
            }
        }
    }
}

impl Tree {
    /// Parses one tree. A branch without a length has length 0. The length of the root and the
    /// labels of internal nodes are ignored.
    pub fn from_newick(text: &str) -> Result<Self, Error> {
        let mut parser = Parser { text, rest: text.trim_start_matches('\u{feff}') };
        let declaration = parser.rest.trim_ascii_start().get(..4).map(str::to_ascii_uppercase);
        if !parser.accept_symbol('(')? {
            return Err(parser.report_unexpected("a tree that starts with ("));
        }
        let (mut nodes, mut missing_length_count) = (vec![Node::default()], 0);
        let mut parent = 0;
        'nodes: loop {
            let mut index = nodes.len();
            if parser.accept_symbol('(')? {
                nodes.push(Node { parent, ..Node::default() });
                parent = index;
                continue;
            }
            nodes.push(Node { parent, length: 0.0, label: Some(parser.read_label()?.into()) });
            loop {
                let length = parser.read_length()?;
                missing_length_count += usize::from(length.is_none());
                (nodes[index].length, parent) = (length.unwrap_or(0.0), nodes[index].parent);
                if parser.accept_symbol(',')? {
                    continue 'nodes;
                }
                if !parser.accept_symbol(')')? {
                    return Err(parser.report_unexpected("a comma or )"));
                }
                if parent == 0 {
                    break 'nodes;
                }
                parser.read_label()?;
                index = parent;
            }
        }
        let is_labelled_root = parser.read_label()?.eq_ignore_ascii_case("root");
        parser.read_length()?;
        parser.accept_symbol(';')?;
        parser.skip_trivia()?;
        if !parser.rest.is_empty() {
            return Err(parser.report_unexpected("the end of a single tree"));
        }
        let is_rooted = match declaration.as_deref() {
            Some("[&R]") => true,
            Some("[&U]") => false,
            _ => is_labelled_root || nodes[1..].iter().filter(|n| n.parent == 0).count() <= 2,
        };
        Ok(Self { nodes, is_rooted, missing_length_count })
    }

    /// Writes the tree so that [`Self::from_newick`] restores every label and length exactly.
    pub fn to_newick(&self) -> String {
        let mut text = String::from(if self.is_rooted { "[&R](" } else { "[&U](" });
        let close_nodes = |text: &mut String, mut open: usize, ancestor: usize| {
            while open != ancestor {
                _ = write!(text, "):{:?}", self.nodes[open].length);
                open = self.nodes[open].parent;
            }
        };
        let mut open = 0;
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            close_nodes(&mut text, open, node.parent);
            if index != node.parent + 1 {
                text.push(',');
            }
            open = node.parent;
            if let Some(label) = &node.label {
                _ = write!(text, "'{}':{:?}", label.replace('\'', "''"), node.length);
            } else {
                text.push('(');
                open = index;
            }
        }
        close_nodes(&mut text, open, 0);
        text + ");\n"
    }
}
