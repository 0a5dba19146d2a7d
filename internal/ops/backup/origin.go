package backup

import (
	"ordersaga/internal/domain/deployment"
	"ordersaga/internal/domain/saga"
	"ordersaga/internal/engine"
	"ordersaga/internal/ops/archive"
)

// OriginIn returns what names the deployment that an archive is of, if the chunk has that, and otherwise "".
// A deployment keeps its origin through restores and moves.
func OriginIn(chunk archive.Chunk) (string, error) {
	id, err := chunk.FirstText(saga.OrderService, engine.Deployments.Name, "id")
	return deployment.Origin(id), err
}
