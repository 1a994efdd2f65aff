//! CSV, with Go's strictness about quotes, which CSV crates forgive.

use itertools::Itertools;
use tfcond_value::{Type, Value, normalize};

use super::document::{DecodeError, Decoded};
use crate::cached;

/// A list with an object for each row below the header.
pub(crate) fn decode(text: &str) -> Result<Value, DecodeError> {
    cached(("csv", text), || rows(text), |_| Decoded::estimated_bytes(text))
}

fn rows(text: &str) -> Result<Value, DecodeError> {
    let body = text.strip_suffix('\r').unwrap_or(text);
    let mut reader = CsvReader { length: body.len(), rest: body };
    let header = reader.row()?.ok_or(reader.error("there is no header line"))?;
    let names: Vec<_> = header.into_iter().map(normalize).collect();
    if !names.iter().all_unique() {
        return Err(reader.error("two columns have the same name"));
    }
    let mut rows = Vec::new();
    while let Some(fields) = reader.row()? {
        if fields.len() != names.len() {
            return Err(reader.error("the row does not have as many fields as the header"));
        }
        rows.push(Value::object(names.iter().cloned().zip(fields.into_iter().map(Value::from))));
    }
    Ok(Value::list(Type::object(names.into_iter().map(|name| (name, Type::String))), rows))
}

struct CsvReader<'a> {
    length: usize,
    rest: &'a str,
}

impl CsvReader<'_> {
    fn row(&mut self) -> Result<Option<Vec<String>>, DecodeError> {
        while self.eat("\n") || self.eat("\r\n") {}
        if self.rest.is_empty() {
            return Ok(None);
        }
        let mut fields = vec![self.field()?];
        while self.eat(",") {
            fields.push(self.field()?);
        }
        if !(self.rest.is_empty() || self.rest.starts_with('\n') || self.rest.starts_with("\r\n")) {
            return Err(self.error("quotes must surround a whole field, and be doubled inside it"));
        }
        Ok(Some(fields))
    }

    fn field(&mut self) -> Result<String, DecodeError> {
        if !self.eat("\"") {
            let end = self.rest.find([',', '\n', '"']).unwrap_or(self.rest.len());
            let (field, rest) = self.rest.split_at(end);
            self.rest = rest;
            if rest.starts_with('\n') {
                return Ok(field.strip_suffix('\r').unwrap_or(field).into());
            }
            return Ok(field.into());
        }
        let mut field = String::new();
        loop {
            let (part, rest) =
                self.rest.split_once('"').ok_or(self.error("a quote is never closed"))?;
            self.rest = rest;
            field += &part.replace("\r\n", "\n");
            if !self.eat("\"") {
                return Ok(field);
            }
            field.push('"');
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn error(&self, problem: &'static str) -> DecodeError {
        DecodeError::Invalid { problem: problem.into(), offset: self.length - self.rest.len() }
    }
}
