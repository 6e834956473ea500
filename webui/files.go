package webui

import (
	"io"
	"net/http"

	"github.com/parley-chat/parley/internal/filetype"
	"github.com/parley-chat/parley/orchestrator"
)

// file serves an upload or a picture, as a type that no browser would run.
func (s *Server) file(r *http.Request) (any, error) {
	data, err := s.hub.Blob(r.Context(), r.PathValue("id"), r.PathValue("sha256"))
	return document{inertType(data), string(data)}, err
}

func inertType(data []byte) string {
	if mediaType := filetype.Sniff(data); filetype.IsRaster(mediaType) || mediaType == "application/pdf" {
		return mediaType
	}
	return filetype.Unknown
}

// identifyFile reads a dropped file as --file does, which a browser cannot. It stores nothing.
func identifyFile(r *http.Request) (any, error) {
	tooLarge := orchestrator.Problemf(orchestrator.TooLong, "That file is larger than the limit of 50 MB.")
	if r.ContentLength > orchestrator.MaxUploadBytes {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, orchestrator.MaxUploadBytes+1))
	if err != nil {
		return nil, orchestrator.Problemf(orchestrator.Invalid, "That file broke off: %v.", err)
	} else if len(data) > orchestrator.MaxUploadBytes {
		return nil, tooLarge
	}
	post, err := orchestrator.Post{Uploads: []orchestrator.Upload{{Name: r.URL.Query().Get("name"), Data: data}}}.Decoded()
	if err != nil {
		return nil, err
	}
	if len(post.Files) > 0 {
		return post.Files[0], post.Check()
	}
	return map[string]string{"name": post.Uploads[0].Name, "media_type": post.Uploads[0].MediaType}, nil
}
