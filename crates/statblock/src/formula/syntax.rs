//! The grammar of formulas. It knows no names.

use std::ops::Range;

use super::Problem;
use super::lexer::{Token, tokens};
use crate::base::limits;

#[derive(Clone, Debug)]
pub(crate) struct Syntax<'a> {
    pub node: Node<'a>,
    pub span: Range<usize>,
    depth: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Node<'a> {
    /// The value, and the text that it was written as.
    Number(f64, &'a str),
    Text(&'a str),
    /// `a`, `a.b` or `a.b.c`, with its arguments if it is called.
    Path(Vec<Word<'a>>, Option<Vec<Syntax<'a>>>),
    Negate(Box<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    /// Operators that bind equally tightly, applied from left to right, and one operand more than those.
    /// A comparison stands alone.
    Chain(Vec<Binary>, Vec<Syntax<'a>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    About,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
}

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATE: u8 = 7;

/// Each operator's spelling and how tightly it binds.
const OPERATORS: [(Binary, &str, u8); 15] = [
    (Binary::Or, "or", 1),
    (Binary::And, "and", 2),
    (Binary::Equal, "==", COMPARISON),
    (Binary::NotEqual, "!=", COMPARISON),
    (Binary::About, "~=", COMPARISON),
    (Binary::Less, "<", COMPARISON),
    (Binary::AtMost, "<=", COMPARISON),
    (Binary::Greater, ">", COMPARISON),
    (Binary::AtLeast, ">=", COMPARISON),
    (Binary::Add, "+", 5),
    (Binary::Subtract, "-", 5),
    (Binary::Multiply, "*", 6),
    (Binary::Divide, "/", 6),
    (Binary::Modulo, "%", 6),
    (Binary::Power, "^", 8),
];

impl Binary {
    pub(crate) fn symbol(self) -> &'static str {
        OPERATORS[self as usize].1
    }

    pub(crate) fn is_comparison(self) -> bool {
        OPERATORS[self as usize].2 == COMPARISON
    }
}

impl<'a> Syntax<'a> {
    pub(crate) fn children(&self) -> &[Syntax<'a>] {
        self.node.children()
    }

    /// Visits every name that stands alone, so that named values can be worked out in the order of dependence.
    pub(crate) fn bare_names(&self, visit: &mut impl FnMut(&'a str)) {
        if let Node::Path(words, None) = &self.node
            && let [only] = &words[..]
        {
            visit(only.text);
        }
        self.children().iter().for_each(|child| child.bare_names(visit));
    }

    /// Visits the last word of everything that is called, so that functions can be compiled callee first.
    pub(crate) fn calls(&self, visit: &mut impl FnMut(&Word<'a>)) {
        // A call that starts with quoted text is a built-in question, whatever the rules define.
        if let Node::Path(words, Some(arguments)) = &self.node
            && !matches!(arguments.first(), Some(Syntax { node: Node::Text(_), .. }))
            && let Some(callee) = words.last()
        {
            visit(callee);
        }
        self.children().iter().for_each(|child| child.calls(visit));
    }
}

impl<'a> Node<'a> {
    fn children(&self) -> &[Syntax<'a>] {
        match self {
            Node::Path(_, Some(arguments)) => arguments,
            Node::Negate(inner) | Node::Not(inner) => std::slice::from_ref(inner),
            Node::Chain(_, operands) => operands,
            Node::Number(..) | Node::Text(_) | Node::Path(_, None) => &[],
        }
    }
}

pub(crate) fn parse(text: &str) -> Result<Syntax<'_>, Problem> {
    if text.len() > limits::FORMULA_BYTES {
        let message = format!("this formula is longer than {} bytes", limits::FORMULA_BYTES);
        return Err(Problem::new(0..0, message).help("move parts of it into named functions"));
    }
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, nesting: 0 };
    let syntax = parser.expression(0)?;
    match parser.peek() {
        Token::End => Ok(syntax),
        Token::Symbol(")") => Err(parser.unexpected("an operator").help("this `)` has no `(`")),
        Token::Symbol(",") => Err(parser.unexpected("an operator").help("decimals take a point: 0.5")),
        _ => Err(parser.unexpected("an operator").help("put an operator such as `*` or `and` before it")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    fn eat(&mut self, token: Token<'_>) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found);
        found
    }

    fn unexpected(&self, wanted: &str) -> Problem {
        let found = match self.peek() {
            Token::End => "the end of the formula".to_owned(),
            _ => format!("`{}`", &self.text[self.span()]),
        };
        Problem::new(self.span(), format!("expected {wanted}, found {found}"))
    }

    /// Wraps a node that runs from `start` to the last token taken.
    fn finish(&self, start: usize, node: Node<'a>) -> Result<Syntax<'a>, Problem> {
        let span = start..self.tokens[self.next - 1].1.end;
        let depth = 1 + node.children().iter().map(|child| child.depth).max().unwrap_or(0);
        if depth > limits::FORMULA_DEPTH { Err(too_deep(span)) } else { Ok(Syntax { node, span, depth }) }
    }

    fn expression(&mut self, loosest: u8) -> Result<Syntax<'a>, Problem> {
        self.nesting += 1;
        if self.nesting > limits::FORMULA_DEPTH {
            return Err(too_deep(self.span()));
        }
        let start = self.span().start;
        let mut left = self.operand()?;
        while let Some((_, binding)) = self.operator().filter(|&(_, binding)| binding >= loosest) {
            let mut operators = Vec::new();
            let mut operands = vec![left];
            while let Some((operator, _)) = self.operator().filter(|&(_, next)| next == binding) {
                if binding == COMPARISON && !operators.is_empty() {
                    return Err(
                        Problem::new(self.span(), "comparisons do not chain").help("write `a < b and b < c`")
                    );
                }
                self.next += 1;
                operators.push(operator);
                operands.push(self.expression(if operator == Binary::Power {
                    NEGATE
                } else {
                    binding + 1
                })?);
            }
            left = self.finish(start, Node::Chain(operators, operands))?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    /// The operator that comes next, if one does, and how tightly it binds.
    fn operator(&self) -> Option<(Binary, u8)> {
        let (Token::Word(spelling) | Token::Symbol(spelling)) = self.peek() else { return None };
        OPERATORS.iter().find(|known| known.1 == spelling).map(|&(operator, _, binding)| (operator, binding))
    }

    fn operand(&mut self) -> Result<Syntax<'a>, Problem> {
        let token = self.peek();
        let span = self.span();
        let starts_value = match token {
            Token::Word(word) => !matches!(word, "and" | "or"),
            Token::Symbol(symbol) => matches!(symbol, "-" | "+" | "("),
            Token::Number(_) | Token::Text(_) => true,
            Token::End => false,
        };
        if !starts_value {
            let after_percent = self.next > 0 && self.tokens[self.next - 1].0 == Token::Symbol("%");
            let help = if after_percent {
                "`%` is the remainder; write 50% as 0.5"
            } else {
                "a value is missing here"
            };
            return Err(self.unexpected("a number or a name").help(help));
        }
        self.next += 1;
        let node = match token {
            Token::Number(value) => Node::Number(value, &self.text[span.clone()]),
            Token::Text(text) => Node::Text(text),
            Token::Word("not") => Node::Not(Box::new(self.expression(NOT)?)),
            Token::Word(text) => self.path(Word { text, span: span.clone() })?,
            Token::Symbol("-") => Node::Negate(Box::new(self.expression(NEGATE)?)),
            Token::Symbol("+") => self.expression(NEGATE)?.node,
            Token::Symbol(_) | Token::End => {
                let inner = self.expression(0)?;
                self.close()?;
                inner.node
            }
        };
        self.finish(span.start, node)
    }

    fn path(&mut self, first: Word<'a>) -> Result<Node<'a>, Problem> {
        let mut words = vec![first];
        while self.eat(Token::Symbol(".")) {
            let Token::Word(text) = self.peek() else {
                return Err(self.unexpected("a name").help("a name follows each `.`"));
            };
            words.push(Word { text, span: self.span() });
            self.next += 1;
        }
        if !self.eat(Token::Symbol("(")) {
            return Ok(Node::Path(words, None));
        }
        let mut arguments = Vec::new();
        while self.peek() != Token::Symbol(")") {
            arguments.push(self.expression(0)?);
            if !self.eat(Token::Symbol(",")) {
                break;
            }
        }
        self.close()?;
        Ok(Node::Path(words, Some(arguments)))
    }

    fn close(&mut self) -> Result<(), Problem> {
        if self.eat(Token::Symbol(")")) {
            Ok(())
        } else {
            Err(self.unexpected("`)`").help("a `(` is still open"))
        }
    }
}

pub(super) fn too_deep(span: Range<usize>) -> Problem {
    Problem::new(span, format!("this formula nests more than {} deep", limits::FORMULA_DEPTH))
        .help("move parts of it into derived attributes")
}
