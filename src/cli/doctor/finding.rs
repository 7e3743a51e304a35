//! What a check has to say.

use serde::Serialize;

#[derive(Serialize)]
pub struct Finding {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// The user may want it so.
    Warning,
    Problem,
}

pub fn ok(message: impl ToString) -> Finding {
    Finding {
        status: Status::Ok,
        message: message.to_string(),
        fix: None,
    }
}

pub fn warning(message: impl ToString, fix: impl ToString) -> Finding {
    Finding {
        status: Status::Warning,
        message: message.to_string(),
        fix: Some(fix.to_string()),
    }
}

pub fn problem(message: impl ToString, fix: impl ToString) -> Finding {
    Finding {
        status: Status::Problem,
        ..warning(message, fix)
    }
}
