// Package store keeps rooms and their history in SQLite.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // The driver, with no cgo.
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store implements orchestrator.Store, BlobStore, Deleter, Searcher and TemporaryStore.
type Store struct {
	db       *sql.DB
	prepared map[string]*sql.Stmt
	// writing queues writers here, rather than in SQLite's sleeping busy handler.
	writing sync.Mutex
	queue   queue
	erasing sync.Mutex
	// quiet runs the indexer, and any erasing that is owed, once saves have paused.
	quiet       *time.Timer
	stopIndexer context.CancelFunc
	scratch     scratch
}

// Open opens the database at path, creating or upgrading it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	store, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the database %s: %w", path, err)
	}
	return store, nil
}

func open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite gives its side files the mode of this one.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	source := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(ON)"}}.Encode(),
	}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	s, err := ready(ctx, db)
	if err != nil {
		return nil, err
	}
	s.startIndexer()
	_ = s.Erase(ctx) // It stays owed if it fails, and a full disk must not lock the user out.
	return s, nil
}

// ready brings a database up to date, or closes it.
func ready(ctx context.Context, db *sql.DB) (*Store, error) {
	s := &Store{db: db}
	err := migrate(ctx, db)
	if err == nil {
		err = s.prepare(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("a newer Parley wrote it (format %d; this one reads up to %d), so upgrade Parley", stored, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error {
	s.stopIndexer()
	s.quiet.Stop()
	return errors.Join(s.scratch.close(), s.db.Close())
}
