//! The files of `static/`, compiled in.

use std::sync::LazyLock;

use actix_web::{HttpResponse, web};
use sha2::{Digest, Sha256};

use crate::domain::installation::page_url::{PageUrl, ToUrl};
use crate::domain::installation::urls;

pub struct Asset {
    name: &'static str,
    media_type: &'static str,
    text: &'static str,
}

const CSS: &str = "text/css; charset=utf-8";
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const SVG: &str = "image/svg+xml";

pub const STYLES: Asset = Asset { name: "steel.css", media_type: CSS, text: include_str!("../../static/steel.css") };
pub const SCRIPT: Asset =
    Asset { name: "steel.js", media_type: JAVASCRIPT, text: include_str!("../../static/steel.js") };
pub const HTMX: Asset =
    Asset { name: "htmx.js", media_type: JAVASCRIPT, text: include_str!("../../static/vendor/htmx.min.js") };
pub const ICON: Asset = Asset { name: "icon.svg", media_type: SVG, text: include_str!("../../static/icon.svg") };

/// A module that [`SCRIPT`] imports.
macro_rules! module {
    ($name:literal) => {
        Asset { name: $name, media_type: JAVASCRIPT, text: include_str!(concat!("../../static/", $name)) }
    };
}

static ALL: &[Asset] = &[
    STYLES,
    SCRIPT,
    HTMX,
    ICON,
    module!("dialog.js"),
    module!("double-click.js"),
    module!("exchange.js"),
    module!("filters.js"),
    module!("focus.js"),
    module!("live.js"),
    module!("page.js"),
    module!("refusals.js"),
    module!("sending.js"),
];

/// The folder in every asset's URL, so that browsers can keep them for good, the modules that a script imports too.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hash = Sha256::new();
    for asset in ALL {
        hash.update(asset.text);
    }
    const_hex::encode(&hash.finalize()[..5])
});

impl ToUrl for Asset {
    fn url(&self) -> PageUrl {
        urls::ASSET.of(&format!("{}/{}", *VERSION, self.name))
    }
}

pub async fn serve(path: web::Path<String>) -> HttpResponse {
    let name = path.rsplit('/').next();
    let Some(asset) = ALL.iter().find(|asset| Some(asset.name) == name) else {
        return HttpResponse::NotFound().finish();
    };
    HttpResponse::Ok()
        .content_type(asset.media_type)
        .insert_header(("Cache-Control", "public, max-age=31536000, immutable"))
        .body(asset.text)
}
