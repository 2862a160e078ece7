package routes

import (
	"context"

	"github.com/regatta-fleet/regatta/internal/aggregated"
	"github.com/regatta-fleet/regatta/internal/views"
)

func (h *Hub) findings(ctx context.Context, _ *aggregated.Request) (*views.List[views.Finding], error) {
	findings, err := h.Doctor.Examine(ctx)
	return &views.List[views.Finding]{TypeMeta: views.Kind("FindingList"), Items: append([]views.Finding{}, findings...)}, err
}
