//! Our own server. The async runtime lives here and nowhere else in the MCP code.

use super::tools::{self, Access};
use crate::session::current::Current;
use anyhow::Result;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use std::sync::Arc;

struct Server {
    current: Arc<Current>,
    allowed: Access,
}

/// Serves until the client closes standard input.
pub fn serve(current: Current, allowed: Access) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let server = Server {
        current: Arc::new(current),
        allowed,
    };
    let served = runtime.block_on(converse(server));
    // A read of standard input cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served
}

async fn converse(server: Server) -> Result<()> {
    let stdio = (tokio::io::stdin(), tokio::io::stdout());
    let running = match server.serve(stdio).await {
        Ok(running) => running,
        // A client may leave without a word.
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(error) => return Err(error.into()),
    };
    running.waiting().await?;
    Ok(())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build()).with_server_info(
            Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")),
        )
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let offered = tools::ALL.iter().filter(|tool| tool.access <= self.allowed);
        Ok(ListToolsResult::with_all_items(
            offered.map(|tool| tool.definition()).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name;
        let refuse = |why: &str| ErrorData::invalid_params(format!("{name} {why}"), None);
        let tool = tools::find(&name).ok_or_else(|| refuse("is no tool of this server"))?;
        if tool.access > self.allowed {
            return Err(refuse(
                "changes settings, so the server must be started with --allow-write",
            ));
        }
        let current = self.current.clone();
        let arguments = request.arguments.unwrap_or_default();
        let answer = tokio::task::spawn_blocking(move || (tool.call)(&current, arguments.into()))
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        // A tool's failure is a result, so that the model sees it and can correct its call.
        let result = answer.unwrap_or_else(|error| {
            CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])
        });
        Ok(result.into())
    }
}
