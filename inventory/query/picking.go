package query

import (
	"context"
	"slices"

	"github.com/fefo/fefo/allocation"
	"github.com/fefo/fefo/internal/access"
)

// PickList returns an order as a picker walks it, narrowed to the actor's warehouses.
func (r *Reader) PickList(ctx context.Context, actor access.Actor, id allocation.ID) (allocation.PickList, error) {
	return read(ctx, r, r.display, actor, func(v *view) (allocation.PickList, error) {
		order, err := v.order(id)
		if err != nil {
			return allocation.PickList{}, err
		}
		if err := v.requireAny(order.Warehouses()...); err != nil {
			return allocation.PickList{}, err
		}
		products, err := v.productsOf(&order)
		return order.PickList(products.termsOf).Only(actor.Reaches), err
	})
}

// Products are some of the catalogue, by SKU.
type Products map[string]allocation.Product

func (p Products) termsOf(sku string) allocation.ProductTerms { return p[sku].Terms() }

// productsOf returns those of the orders' lines and put-backs.
func (v *view) productsOf(orders ...*allocation.Allocation) (Products, error) {
	var skus []string
	for _, order := range orders {
		skus = append(skus, mapped(order.Lines, func(l allocation.Line) string { return l.SKU })...)
		skus = append(skus, mapped(order.PutBacks, func(p allocation.PutBack) string { return p.SKU })...)
	}
	slices.Sort(skus)
	found, err := v.products(new(where).and("p.sku = ANY(?)", slices.Compact(skus)), everyRow)
	products := make(Products, len(found))
	for _, p := range found {
		products[p.item.SKU] = p.item
	}
	return products, err
}

// requireAny refuses an actor who reaches none of the warehouses.
func (v *view) requireAny(warehouses ...string) error {
	if slices.ContainsFunc(warehouses, v.actor.Reaches) {
		return nil
	}
	return v.actor.Require(access.Read, warehouses...)
}
