//! How any operation finds an endpoint, names it in the audit log, or refuses it.

use crate::app::{Code, Error, Result};
use crate::domain::endpoints::endpoint::Endpoint;
use crate::domain::id::EndpointId;
use crate::domain::identity::access::Grant;
use crate::domain::problem::Problem;
use crate::msg;
use crate::store::identity::audit::Subject;
use crate::store::{Db, endpoints};

pub fn not_found() -> Error {
    Error::new(Code::EndpointNotFound, msg!("endpoint-not-found"))
}

pub(in crate::app) fn switched_off() -> Error {
    Problem::new("endpoint_disabled", msg!("endpoint-is-off")).into()
}

pub(in crate::app) fn find<P>(db: &Db, grant: &Grant<P>, id: EndpointId) -> Result<Endpoint> {
    endpoints::find(db, grant.workspace(), id)?.ok_or_else(not_found)
}

pub(in crate::app) fn subject(endpoint: &Endpoint) -> Subject {
    Subject::new(endpoint.id, endpoint.label())
}
